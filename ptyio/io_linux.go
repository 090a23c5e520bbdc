package ptyio

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

func readNow(fd int, buf []byte) (int, error)  { return transfer(unix.SYS_READ, fd, buf) }
func writeNow(fd int, buf []byte) (int, error) { return transfer(unix.SYS_WRITE, fd, buf) }

// transfer is only for a non-blocking descriptor. An ordinary call wakes the
// runtime's monitor thread, which costs more than a small piece of output does.
func transfer(call uintptr, fd int, buf []byte) (int, error) {
	n, _, errno := unix.RawSyscall(call, uintptr(fd), uintptr(unsafe.Pointer(unsafe.SliceData(buf))), uintptr(len(buf)))
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}
