/* The second half of the pipeline, after ordering; private to this folder. */
#pragma once

#include "model/session/session.h"

/* Decodes a record, applies it to the machine and calls the tool. */
void session__deliver(struct session *session, const struct record_header *record, u64 offset);
/* Delivers the samples whose user call chains never came. */
void session__flush_deferred(struct session *session);
/* Counts a sample, and hands it to the tool unless it is filtered out. */
void session__call_tool(struct session *session, const struct session_event *event);
void session__free_delivery(struct session *session);
