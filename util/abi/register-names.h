#pragma once

/* The name of a bit of sample_regs_user, or "unknown". @architecture is as uname gives it. */
const char *sampled_register_name(const char *architecture, unsigned int number);
