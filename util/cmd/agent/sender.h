/*
 * Sends the pieces in the outbox. It is a process of its own, so that no store, and nothing in a
 * binary that it reads, can hold up or end the sampling. All zeroes has not started.
 */
#pragma once

#include "cmd/agent/shelf.h"
#include "output/push/push.h"

struct sender {
	/* Private. */
	int pid;
	int bell; /* a socket: it is told of each finished piece, and of the end */
};

/* Call it before any thread is started. The caller's @pusher stays unused. */
struct error *sender__start(struct sender *sender, struct shelf *shelf, struct pusher *pusher)
	__must_check;
/* It never waits. Fails if the sender is gone. */
struct error *sender__ring(const struct sender *sender) __must_check;
/* Gives it a few seconds for what is left, and ends it. */
void sender__stop(struct sender *sender);
