/* From the profile's ids to what is shown of them. Each is worked out on first sight. */
#pragma once

#include "analysis/hist/hist-table.h"

/* Once the profile is known. */
void hists__start_sites(struct hists *hists);
/* An index into the scopes. */
u32 hists__scope(struct hists *hists, const struct profile_sample *sample);
u32 hists__sampled_site(struct hists *hists, frame_id frame);
void hists__make_step(struct hists *hists, frame_id frame);
