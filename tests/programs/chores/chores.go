// usage: chores MILLIONS-OF-STEADY-STEPS MILLIONS-OF-CHANGED-STEPS MILLISECONDS-OF-SLEEP
package main

import (
	"os"
	"strconv"
	"syscall"
)

var sink int

//go:noinline
func steady(steps int) (sum int) {
	for i := 0; i < steps; i++ {
		sum = (sum + i*7) % 1000003 // STEADY
	}
	return
}

//go:noinline
func changed(steps int) (sum int) {
	for i := 0; i < steps; i++ {
		sum = (sum + i*5) % 1000003
	}
	return
}

// time.Sleep would park the goroutine, and leave its thread to wait in the scheduler.
//
//go:noinline
func nap(milliseconds int) {
	left := syscall.NsecToTimespec(int64(milliseconds) * 1000000)
	for syscall.Nanosleep(&left, &left) == syscall.EINTR {
	}
}

func argument(index int) int {
	number, _ := strconv.Atoi(os.Args[index])
	return number
}

func main() {
	nap(argument(3))
	sink = steady(argument(1) * 1000000)
	sink += changed(argument(2) * 1000000)
}
