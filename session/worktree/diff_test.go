package worktree

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func TestAWholePatchAppliesUnderAnySettings(t *testing.T) {
	h := newHome(t)
	h.withSubmodule()
	h.sh(h.repo, `mkdir dir; seq 50 >dir/moved; printf '1\n\n2\n\n3\n4\n' >gaps; printf 'a\0b' >old.png; commit mode; commit gone; commit type; commit touched
		git add .; git commit -qm more`)
	tree := h.tree("a")
	h.sh(tree.Root, `git submodule -q update --init; (cd lib; commit bump)
		printf 'c\0d' >old.png; git commit -qam binary; printf 'a\0\377' >'new 日本.png'; seq -f %01000g 9300 >large; printf 'caf\351\r\nno end' >latin
		mv dir/moved dir/renamed; chmod +x mode; rm gone type; ln -s a type; : >empty; printf '1\n\ntwo\n\n3\n4\n' >gaps; touch -t 200101010000 touched`)
	want := h.sh(tree.Root, "export GIT_INDEX_FILE=$HOME/index; git add -A 2>/dev/null; git write-tree")
	h.sh(tree.Root, `git init -q unborn; echo '* diff=loud' >$HOME/attributes; git config core.attributesFile $HOME/attributes
		for s in noprefix=true mnemonicPrefix=true srcPrefix=x/ context=0 relative=true external=false submodule=log ignoreSubmodules=all \
			suppressBlankEmpty=true orderFile=/nowhere renames=copies autoRefreshIndex=false loud.textconv=od loud.command=false; do
			git config "diff.${s%=*}" "${s#*=}"
		done
		git config color.ui always; git config color.diff always; git config core.abbrev 4`)
	t.Setenv("GIT_DIFF_OPTS", "-u0")

	d, err := tree.Diff(t.Context(), Whole)
	h.must(err)
	h.must(os.WriteFile(h.dir+"/patch", []byte(d.Patch), 0o600))
	if got := h.sh(h.repo, "git apply --index --whitespace=nowarn ../patch 2>../said || cat ../said; git write-tree"); got != want || d.Truncated {
		t.Errorf("the patch leads to another tree:\n%s", h.sh(h.repo, "git diff-tree -r "+strings.TrimSpace(got)+" "+want))
	}
	if slices.ContainsFunc(d.Files, func(f File) bool { return f.Path == "touched" }) || !strings.Contains(d.Patch, "rename to dir/renamed") {
		t.Errorf("a rename is missed, or a touched file counts: %+v", d.Files)
	}

	d, err = tree.Diff(t.Context(), Readable)
	if err != nil || strings.Contains(d.Patch, "GIT binary patch") || !strings.Contains(d.Patch, "Binary files") {
		t.Errorf("people get %.2000s, and %v", d.Patch, err)
	}
}

func TestOnlyAPatchForPeopleIsEverCut(t *testing.T) {
	h := newHome(t)
	tree := h.tree("a")
	write := func(name string, megabytes int) {
		h.must(os.WriteFile(tree.Root+"/"+name, []byte(strings.Repeat(strings.Repeat("x", 1023)+"\n", megabytes<<10)), 0o600))
	}
	for _, name := range []string{"1", "2", "3"} {
		write(name, 3)
	}
	d, err := tree.Diff(t.Context(), Readable)
	if err != nil || !d.Truncated || len(d.Patch) > maxReadable {
		t.Errorf("got %d bytes, and %v", len(d.Patch), err)
	}
	write("4", 56)
	_, err = tree.Diff(t.Context(), Whole)
	h.fails(err, "over the limit of 64 MiB")
}
