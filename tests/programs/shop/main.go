// usage: shop ROUNDS WORK... Does three quarters of the work for big, and one quarter for small.
package main

import (
	"os"
	"strconv"
	"time"
)

var (
	sum  uint64
	kept [][]byte
)

// Small enough to be inlined.
func mix(x uint64) uint64 {
	return x*6364136223846793005 + x>>29
}

func twice(x uint64) uint64 {
	return mix(mix(x))
}

// It needs no frame, so frame pointers lead past its caller.
//
//go:noinline
func spin(x uint64) uint64 {
	for i := 0; i < 100000; i++ {
		x = twice(x)
	}
	return x
}

//go:noinline
func compute() {
	sum = spin(sum + 1)
}

// The runtime makes large objects on the thread's own stack.
//
//go:noinline
func allocate() {
	for i := 0; i < 20; i++ {
		kept[i] = make([]byte, 33000+i*8192)
	}
}

// The vdso runs on the thread's own stack too.
//
//go:noinline
func readClock() {
	for i := 0; i < 5000; i++ {
		sum += uint64(time.Now().Nanosecond())
	}
}

//go:noinline
func descend(depth int, work func()) {
	if depth == 0 {
		work()
	} else {
		descend(depth-1, work)
	}
}

var works = map[string]func(){
	"compute":  compute,
	"allocate": allocate,
	"clock":    readClock,
	"deep":     func() { descend(200, readClock) },
}

//go:noinline
func big(work func()) {
	work()
}

//go:noinline
func small(work func()) {
	work()
}

func main() {
	kept = make([][]byte, 20)
	rounds, _ := strconv.Atoi(os.Args[1])
	// In no fixed order, which the timer or the garbage collector could fall in step with.
	for turn := uint64(1); rounds > 0; rounds-- {
		for _, name := range os.Args[2:] {
			if turn = turn*2862933555777941757 + 3037000493; turn>>62 == 0 {
				small(works[name])
			} else {
				big(works[name])
			}
		}
	}
}
