package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// file is a member of an archive. It has no owner or date of its own, which keeps archives reproducible.
type file struct {
	name       string
	data       []byte
	executable bool
}

func (f file) mode() fs.FileMode {
	if f.executable {
		return 0o755
	}
	return 0o644
}

func (r *release) binary(t target, name string) file {
	return file{name: name, data: r.binaries[t], executable: true}
}

func (r *release) contents(t target) []file {
	return slices.Concat(r.program(t, ""), r.licences, r.manuals)
}

func (r *release) packArchives() error {
	for _, t := range r.targets {
		pack, ext := r.tarball, "tar.gz"
		if t.os == "windows" {
			pack, ext = r.zip, "zip"
		}
		if err := pack(fmt.Sprintf("porthole_%s_%s_%s.%s", r.version, t.os, t.arch, ext), r.contents(t)); err != nil {
			return err
		}
	}
	return nil
}

func (r *release) tarball(name string, files []file) error {
	var out bytes.Buffer
	archive := tar.NewWriter(&out)
	for _, f := range files {
		header := tar.Header{Name: f.name, Mode: int64(f.mode()), Size: int64(len(f.data)), ModTime: r.date, Format: tar.FormatUSTAR}
		if err := archive.WriteHeader(&header); err != nil {
			return err
		}
		if _, err := archive.Write(f.data); err != nil {
			return err
		}
	}
	if err := archive.Close(); err != nil {
		return err
	}
	var err error
	r.artifacts[name], err = gzipped(out.Bytes())
	return err
}

func gzipped(data []byte) ([]byte, error) {
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	_, err := writer.Write(data)
	err = errors.Join(err, writer.Close())
	return out.Bytes(), err
}

func (r *release) zip(name string, files []file) error {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, f := range files {
		header := zip.FileHeader{Name: f.name, Method: zip.Deflate, Modified: r.date}
		header.SetMode(f.mode())
		member, err := archive.CreateHeader(&header)
		if err != nil {
			return err
		}
		if _, err := member.Write(f.data); err != nil {
			return err
		}
	}
	err := archive.Close()
	r.artifacts[name] = out.Bytes()
	return err
}

func writeFiles(dir string, files []file) error {
	for _, f := range files {
		path := filepath.Join(dir, f.name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, f.data, f.mode()); err != nil {
			return err
		}
	}
	return nil
}
