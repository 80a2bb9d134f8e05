/* The events that sample loads and stores with their address, source and latency. */
#pragma once

#include "arch/quirks.h"

/* Adds all that this machine has. None is an error that says why. */
struct error *memory_events__find(memory_events *events, const struct memory_request *request)
	__must_check;
void memory_events__free(memory_events *events);
