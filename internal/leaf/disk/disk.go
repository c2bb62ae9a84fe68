// Package disk reads and writes this machine's private state: whole files, atomically.
//
// Windows refuses to replace or delete a file that is being read, and to read one that is being
// replaced. robustio tries those again for a moment.
package disk

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/robustio"

	"collab/internal/leaf/fault"
)

// Write replaces a file so that it survives a power cut. Missing folders are made, private.
func Write(path string, data []byte) error { return replace(path, data, true) }

// Cache replaces a file without waiting for the disk, for what can be rebuilt after a power cut.
func Cache(path string, data []byte) error { return replace(path, data, false) }

func replace(path string, data []byte, durable bool) error {
	temp, err := os.CreateTemp(filepath.Dir(path), "tmp_")
	if errors.Is(err, fs.ErrNotExist) {
		if err = Mkdir(filepath.Dir(path)); err != nil {
			return err
		}
		temp, err = os.CreateTemp(filepath.Dir(path), "tmp_")
	}
	if err != nil {
		return Failure(err)
	}
	_, err = temp.Write(data)
	if err == nil && durable {
		err = temp.Sync()
	}
	if err = errors.Join(err, temp.Close()); err == nil {
		err = robustio.Rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name())
	}
	return Failure(err)
}

// Mkdir makes a private folder and its parents.
func Mkdir(dir string) error { return Failure(os.MkdirAll(dir, 0o700)) }

// Remove deletes a file; one that is already gone is no error.
func Remove(path string) error {
	err := os.Remove(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if robustio.IsEphemeralError(err) {
		err = robustio.RemoveAll(path)
	}
	return Failure(err)
}

// ReadJSON decodes a file. If it is missing, the error is fs.ErrNotExist.
func ReadJSON[T any](path string) (T, error) {
	var value, zero T
	data, err := robustio.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &value)
	}
	if err != nil {
		return zero, err
	}
	return value, nil
}

// Load is ReadJSON for what can be done without: a missing or damaged file gives the zero value.
func Load[T any](path string) T {
	value, _ := ReadJSON[T](path)
	return value
}

// WriteJSON is Write for a value.
func WriteJSON(path string, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return Write(path, append(data, '\n'))
}

// CacheJSON is Cache for a value.
func CacheJSON(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return Cache(path, data)
}

// Update changes a cached value under a lock, and writes it only if it changed. A missing or
// damaged file starts as the zero value.
func Update[T any](path string, change func(*T)) error {
	return TryUpdate(path, func(value *T) error {
		change(value)
		return nil
	})
}

// TryUpdate is Update for a change that can fail, and then stores nothing.
func TryUpdate[T any](path string, change func(*T) error) error {
	return Locked(path+".lock", func() error {
		var value T
		before, err := robustio.ReadFile(path)
		if err != nil || json.Unmarshal(before, &value) != nil {
			value = *new(T)
		}
		if err := change(&value); err != nil {
			return err
		}
		after, err := json.Marshal(value)
		if err != nil || bytes.Equal(before, after) {
			return err
		}
		return Cache(path, after)
	})
}

// Failure explains a failed write of local state. It passes nil through.
func Failure(err error) error {
	if err == nil {
		return nil
	}
	return fault.New(fault.LocalDisk, "Cannot write collab's local state: %w.", err).
		WithHint("Free some disk space, or set COLLAB_HOME to a folder that you can write.")
}
