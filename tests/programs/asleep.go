// One thread waits in a system call until the input ends.
package main

import (
	"fmt"
	"os"
	"runtime"
	"syscall"
)

//go:noinline
func wait() {
	syscall.Read(0, make([]byte, 1))
}

func main() {
	runtime.LockOSThread()
	os.WriteFile("/proc/thread-self/comm", []byte("reading"), 0)
	fmt.Println(os.Getpid())
	wait()
}
