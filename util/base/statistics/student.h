/* Student's t distribution. The degrees of freedom need not be whole. */
#pragma once

/* The probability of a value above @t. */
double student_upper_tail(double t, double freedom);
/* The value that is exceeded with probability @tail, which is at most one half. */
double student_critical_value(double tail, double freedom);
