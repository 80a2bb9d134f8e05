/*
 * The unit grants CAP_SYS_ADMIN, since some kernels let nobody sample without it. Call these before
 * any thread is started. They change nothing for root.
 */
#pragma once

void give_up_admin(void);
void give_up_admin_unless_needed(void);
