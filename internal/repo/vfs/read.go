package vfs

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"syscall"
	"unsafe"

	"github.com/example/hbwizard/internal/platform/parallel"
	"github.com/example/hbwizard/internal/textsearch"
)

// ReadFile returns a regular file's bytes.
func (t *Tree) ReadFile(name string) (text string, err error) {
	err = t.Scan(name, func(borrowed string) { text = strings.Clone(borrowed) })
	return text, err
}

// ReadText returns a file's bytes, or "" when it cannot be read.
func (t *Tree) ReadText(name string) string {
	text, _ := t.ReadFile(name)
	return text
}

// FilterFiles returns those of files that contain one of keywords, in order. It reads them in parallel.
func (t *Tree) FilterFiles(files []string, keywords ...string) []string {
	set, matches := textsearch.NewSet(keywords...), make([]string, len(files))
	parallel.ForEach(len(files), func(i int) {
		_ = t.Scan(files[i], func(text string) { // an unreadable file contains nothing
			if set.OccursIn(text) {
				matches[i] = files[i]
			}
		})
	})
	return slices.DeleteFunc(matches, func(file string) bool { return file == "" })
}

var bufferPool = sync.Pool{New: func() any { return new(make([]byte, 64<<10)) }}

// Scan is Read without a copy, for searching many files. text is valid only during the call to use, which must clone what it keeps.
func (t *Tree) Scan(name string, use func(text string)) error {
	if text, ok := t.overlay[name]; ok {
		use(text)
		return nil
	}
	if !t.IsFile(name) { // also prevents blocking on a FIFO
		return &fs.PathError{Op: "read", Path: t.DisplayPath(name), Err: fs.ErrNotExist}
	}
	// An os.File would double the cost of a small file: it adds a finalizer and several system calls.
	descriptor, err := syscall.Open(name, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return &fs.PathError{Op: "open", Path: t.DisplayPath(name), Err: err}
	}
	defer syscall.Close(descriptor) //nolint:errcheck // it was only read
	buffer := bufferPool.Get().(*[]byte)
	defer bufferPool.Put(buffer)
	for size := 0; size <= MaxFileSize; {
		if size == len(*buffer) {
			*buffer = append(*buffer, make([]byte, size)...)
		}
		switch count, err := syscall.Read(descriptor, (*buffer)[size:]); {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return &fs.PathError{Op: "read", Path: t.DisplayPath(name), Err: err}
		case count == 0:
			use(unsafe.String(&(*buffer)[0], size))
			return nil
		default:
			size += count
		}
	}
	return fmt.Errorf("%s is larger than %d MiB", t.DisplayPath(name), MaxFileSize>>20)
}
