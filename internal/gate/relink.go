package gate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// Paths in go.mod and go.work were written for the user's repository. In the copy, a relative path
// that leaves the repository would lead nowhere, and an absolute one that enters it would build
// the working tree's code on both sides and hide every regression. This file mends both.

// follow returns where path, as written in a file of the user's directory dir, should lead in t.
func (t *tree) follow(dir, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	if inTree := t.locate(path); inTree != path {
		return inTree
	}
	if resolved, err := resolve(path); err == nil {
		return t.locate(resolved)
	}
	return path
}

// relinkModules mends the replace lines of every go.mod in the copy.
func (t *tree) relinkModules() error {
	return filepath.WalkDir(t.root, func(path string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && d.Name() == "testdata":
			return fs.SkipDir
		case d.Name() != "go.mod" || !d.Type().IsRegular():
			return nil
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		mod, err := modfile.Parse(path, data, nil)
		// The go command reports a broken go.mod if it needs it. A vendored module reads no
		// replaced directory, and its go.mod must go on matching modules.txt.
		if err != nil || exists(filepath.Join(filepath.Dir(path), "vendor", "modules.txt")) {
			return nil
		}
		dir := filepath.Join(t.repo, strings.TrimPrefix(filepath.Dir(path), t.root))
		changed := false
		for _, r := range slices.Clone(mod.Replace) {
			if r.New.Version != "" {
				continue
			}
			if to := t.follow(dir, r.New.Path); to != filepath.Join(filepath.Dir(path), r.New.Path) {
				changed = true
				if err := mod.AddReplace(r.Old.Path, r.Old.Version, to, ""); err != nil {
					return err
				}
			}
		}
		if !changed {
			return nil
		}
		return os.WriteFile(path, modfile.Format(mod.Syntax), 0o666)
	})
}

// relinkWorkspace gives the copy the workspace that the working tree builds in, if there is one:
// the revision's own go.work, or else the user's, which is often untracked or above the repository.
func (t *tree) relinkWorkspace(ctx context.Context) error {
	out, err := t.exec(ctx, t.cwd, nil, "go", "env", "GOWORK")
	if err != nil {
		return fmt.Errorf("go env: %w", err)
	}
	users := strings.TrimSpace(string(out))
	if users == "" || users == "off" {
		return nil
	}
	dir, err := resolve(filepath.Dir(users))
	if err != nil {
		return err
	}
	users = filepath.Join(dir, filepath.Base(users))
	source, dest := users, t.locate(users)
	if dest == users {
		dest = t.path("go.work")
	} else if exists(dest) {
		source = dest
	}
	data, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	work, err := modfile.ParseWork(source, data, nil)
	if err != nil {
		return err
	}
	var uses []string
	for _, u := range slices.Clone(work.Use) {
		if to := t.follow(dir, u.Path); exists(filepath.Join(to, "go.mod")) {
			uses = append(uses, to)
		}
		err = errors.Join(err, work.DropUse(u.Path))
	}
	for _, to := range uses {
		err = errors.Join(err, work.AddUse(to, ""))
	}
	for _, r := range slices.Clone(work.Replace) {
		if r.New.Version == "" {
			err = errors.Join(err, work.AddReplace(r.Old.Path, r.Old.Version, t.follow(dir, r.New.Path), ""))
		}
	}
	work.Cleanup()
	t.env = []string{"GOWORK=" + dest}
	err = errors.Join(err, os.MkdirAll(filepath.Dir(dest), 0o777), os.WriteFile(dest, modfile.Format(work.Syntax), 0o666))
	if sums, missing := os.ReadFile(source + ".sum"); missing == nil {
		err = errors.Join(err, os.WriteFile(dest+".sum", sums, 0o666))
	}
	return err
}
