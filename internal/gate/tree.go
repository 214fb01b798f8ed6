package gate

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A tree is the source code of one side.
type tree struct {
	scratch
	name string
	root string   // the top of the repository, or of its copy
	cwd  string   // the user's current directory, in the user's repository
	repo string   // the top of the user's repository
	env  []string // for the go command
}

// locate returns this tree's counterpart of a path in the user's repository. Both sides share
// whatever lies outside the repository.
func (t *tree) locate(path string) string {
	if rel, err := filepath.Rel(t.repo, path); err == nil && filepath.IsLocal(rel) {
		return filepath.Join(t.root, rel)
	}
	return path
}

// prepareTrees copies ref into tmp. The other side is the working tree as it stands.
func prepareTrees(ctx context.Context, tmp scratch, ref string) (trees [2]*tree, err error) {
	cwd, err := resolve(".")
	if err != nil {
		return trees, err
	}
	repo, err := tmp.git(ctx, cwd, "rev-parse", "--show-toplevel")
	if err != nil {
		return trees, fmt.Errorf("gate needs a git working tree: %w", err)
	}
	if repo, err = resolve(repo); err != nil {
		return trees, err
	}
	// Two steps, because a suffix would become part of a revision such as ":/fix typo".
	commit, err := tmp.git(ctx, cwd, "rev-parse", "--verify", "--quiet", "--end-of-options", ref)
	if err == nil {
		commit, err = tmp.git(ctx, cwd, "rev-parse", "--verify", "--quiet", commit+"^{commit}")
	}
	if err != nil || strings.HasPrefix(commit, "^") {
		return trees, fmt.Errorf("-base %q is not a commit of this repository; a shallow clone must fetch it first", ref)
	}

	trees[head] = &tree{scratch: tmp, name: "the working tree", root: repo, cwd: cwd, repo: repo}
	trees[base] = &tree{scratch: tmp, name: fmt.Sprintf("%s (%.12s)", ref, commit), root: tmp.path("base"), cwd: cwd, repo: repo}
	if err := tmp.export(ctx, repo, commit, trees[base].root); err != nil {
		return trees, fmt.Errorf("copying %s: %w", trees[base].name, err)
	}
	if err := trees[base].relinkModules(); err != nil {
		return trees, err
	}
	return trees, trees[base].relinkWorkspace(ctx)
}

// export writes the files of a commit, and of its submodules, to dest. It goes through an index of
// its own: git worktree would write to .git, and git archive leaves out export-ignore files.
func (s scratch) export(ctx context.Context, repo, commit, dest string) error {
	if err := os.MkdirAll(dest, 0o777); err != nil {
		return err
	}
	if _, err := s.git(ctx, repo, "read-tree", commit); err != nil {
		return err
	}
	// With dest as the work tree, it is the commit's own .gitattributes that apply.
	if _, err := s.git(ctx, repo, "--work-tree="+dest, "checkout-index", "--all", "--force"); err != nil {
		return err
	}
	entries, err := s.git(ctx, repo, "ls-files", "--stage", "-z")
	if err != nil {
		return err
	}
	if err := os.Remove(s.path("index")); err != nil {
		return err
	}
	for entry := range strings.SplitSeq(entries, "\x00") {
		link, isSubmodule := strings.CutPrefix(entry, "160000 ")
		if !isSubmodule {
			continue
		}
		id, _, _ := strings.Cut(link, " ")
		_, path, _ := strings.Cut(link, "\t")
		if !exists(filepath.Join(repo, path, ".git")) {
			continue // the working tree does without it too
		}
		if err := s.export(ctx, filepath.Join(repo, path), id, filepath.Join(dest, path)); err != nil {
			return fmt.Errorf("submodule %s: %w", path, err)
		}
	}
	return nil
}

// git runs git without the settings under which writing an index touches .git or starts programs.
func (s scratch) git(ctx context.Context, dir string, args ...string) (string, error) {
	out, err := s.exec(ctx, dir, []string{"GIT_INDEX_FILE=" + s.path("index")}, "git", append([]string{
		"-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c", "index.sparse=false",
		"-c", "core.fsmonitor=", "-c", "core.hooksPath=" + s.path("no-hooks"), "-c", "submodule.recurse=false",
	}, args...)...)
	return strings.TrimSuffix(string(out), "\n"), err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
