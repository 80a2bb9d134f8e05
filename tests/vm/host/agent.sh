#!/bin/sh
before() {
	cp "$PROGRAMS/../../packaging/perf-agent.service" unit
}

after() {
	:
}
