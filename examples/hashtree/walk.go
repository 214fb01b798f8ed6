package main

import (
	"io/fs"
	"iter"
	"os"
	"slices"
	"strings"
)

// files yields each root that is not a directory, and the regular files under each that is. A
// root or a directory that cannot be read is yielded with its error.
func files(roots []string) iter.Seq[file] {
	return func(yield func(file) bool) {
		for _, root := range roots {
			if info, err := os.Stat(root); err != nil || !info.IsDir() {
				if !yield(file{path: root, err: err}) {
					return
				}
			} else if !walk(root, yield) {
				return
			}
		}
	}
}

// walk yields in the byte order of whole paths. filepath.WalkDir does not: it puts "a/b" before
// "a.txt", and it rewrites "./a" as "a".
func walk(dir string, yield func(file) bool) bool {
	entries, err := os.ReadDir(dir)
	if err != nil && !yield(file{path: dir, err: err}) {
		return false
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(sortKey(a), sortKey(b)) })
	for _, entry := range entries {
		path := strings.TrimSuffix(dir, "/") + "/" + entry.Name()
		if entry.IsDir() && !walk(path, yield) || entry.Type().IsRegular() && !yield(file{path: path}) {
			return false
		}
	}
	return true
}

func sortKey(entry fs.DirEntry) string {
	if entry.IsDir() {
		return entry.Name() + "/"
	}
	return entry.Name()
}
