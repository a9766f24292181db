package configfile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// ErrChanged means that another program wrote the file after it was read.
var ErrChanged = errors.New("another program keeps changing it")

// File is a config file as it was when read.
type File struct {
	Raw    []byte
	target string      // where symbolic links lead
	info   fs.FileInfo // nil if there is no file yet
}

// Read reads a file. One that does not exist reads as empty.
func Read(path string) (*File, error) {
	target, err := follow(path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(target)
	if errors.Is(err, fs.ErrNotExist) {
		return &File{target: target}, nil
	}
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is not an ordinary file")
	}
	raw, err := os.ReadFile(target)
	return &File{Raw: raw, target: target, info: info}, err
}

// follow resolves symbolic links, also one whose target does not exist yet.
func follow(path string) (string, error) {
	const maxLinks = 40
	for range maxLinks {
		if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
			path = filepath.Join(dir, filepath.Base(path))
		}
		next, err := os.Readlink(path)
		if err != nil {
			return path, nil
		}
		if !filepath.IsAbs(next) {
			next = filepath.Join(filepath.Dir(path), next)
		}
		path = next
	}
	return "", errors.New("its symbolic links lead in a circle")
}

// Writable refuses a file that is marked read-only, which a rename would replace all the same.
func (f *File) Writable() error {
	if f.info != nil && f.info.Mode().Perm()&0o200 == 0 {
		return errors.New("it is read-only")
	}
	return nil
}

// Replace gives the file new content, after copying the old to the first free name in the series that
// starts at backup. It returns that name, or "" if there was no file.
func (f *File) Replace(content []byte, backup string) (string, error) {
	if err := f.Writable(); err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(f.target), 0o700); err != nil {
		return "", err
	}
	staged, err := os.CreateTemp(filepath.Dir(f.target), ".porthole-*")
	if err != nil {
		return "", err
	}
	defer os.Remove(staged.Name())
	if err := f.fill(staged, content); err != nil {
		return "", err
	}
	if backup, err = f.backUp(backup); err != nil {
		return "", fmt.Errorf("making a backup: %w", err)
	}
	if now, _ := os.ReadFile(f.target); !bytes.Equal(now, f.Raw) {
		os.Remove(backup)
		return "", ErrChanged
	}
	return backup, f.swap(staged.Name(), content)
}

// swap renames, except where that would cut a hard link or cannot work, as on a file mounted into a container.
func (f *File) swap(staged string, content []byte) error {
	if f.info == nil || !hardLinked(f.target, f.info) {
		if err := os.Rename(staged, f.target); !errors.Is(err, syscall.EBUSY) {
			return err
		}
	}
	return os.WriteFile(f.target, content, 0o600)
}

// fill gives a new file the config's permissions, then the content, and closes it.
func (f *File) fill(out *os.File, content []byte) error {
	if f.info != nil {
		if err := copyPermissions(f.target, f.info, out); err != nil {
			out.Close()
			return fmt.Errorf("keeping its owner and permissions: %w", err)
		}
	}
	_, err := out.Write(content)
	return errors.Join(err, out.Sync(), out.Close())
}

func (f *File) backUp(first string) (string, error) {
	if f.info == nil {
		return "", nil
	}
	if err := os.MkdirAll(filepath.Dir(first), 0o700); err != nil {
		return "", err
	}
	for n := 1; ; n++ {
		name := backupName(first, n)
		out, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err == nil {
			if err = f.fill(out, f.Raw); err != nil {
				os.Remove(name)
			}
		}
		return name, err
	}
}

func backupName(first string, n int) string {
	if n == 1 {
		return first
	}
	return fmt.Sprintf("%s.%d", first, n)
}

// Backups returns the contents of the series of backups that starts at first, oldest first.
func Backups(first string) [][]byte {
	var all [][]byte
	for {
		raw, err := os.ReadFile(backupName(first, len(all)+1))
		if err != nil {
			return all
		}
		all = append(all, raw)
	}
}
