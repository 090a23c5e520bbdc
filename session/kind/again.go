package kind

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Past is where an agent's last run has got to.
type Past struct {
	Conversation
	Fresh    bool   // its conversation is to be left
	Lost     bool   // its conversation is no longer in the agent's store
	Dir      string // where its command was first run
	Worktree string // the one that it has moved into, if any
}

// Plan is how a run begins.
type Plan struct {
	Argv         []string
	Worktree     string // where it starts, if not where its command was first run
	Conversation Conversation
	Outcome      Outcome
	Notes        []string // each tells the user of something that is not as it was
}

func (p *Plan) note(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

// Again plans a later run of a command, without its first prompt. It opens a
// conversation only by its id, as the latest in a directory may be anyone's.
func Again(argv []string, past Past) (p Plan) {
	c, list, ok := parseConversing(argv)
	if !ok {
		p.Argv, p.Conversation = argv, past.Conversation
		if c.Kind != nil && c.conversations == nil && !IsOneShot(argv) {
			p.note("its command was run again as it stands, as tiller cannot resume a conversation of %s", c.Name)
		}
		return p
	}
	f := c.conversations
	prompted := slices.ContainsFunc(list, f.isPrompt)
	list = p.dropPrompt(f, list)
	if past.Worktree != "" && !isDir(past.Worktree) {
		p.note("its worktree %s is gone, so it starts in %s", past.Worktree, past.Dir)
		past.Lost = past.Lost || f.tiedToDir
	} else if past.Worktree != "" && !c.elsewhere {
		p.Worktree = past.Worktree
		c.head, list = c.relocate(list, past.Dir)
	}

	id, copies := f.goesOnWith(list, past.Conversation)
	switch {
	case past.Fresh:
	case past.Lost:
		p.note("it is in a new conversation, as %s no longer finds its last one", c.Name)
	case copies:
		p.note("it is in a new copy of the conversation that it was forked from")
		p.Argv, p.Outcome = slices.Concat(c.head, list.flat()), New
		return p
	case id == "":
		p.note("it is in a new conversation, as none is known to be its own (`tiller conversations` lists earlier ones)")
	default:
		if past.Worktree == "" && past.Begun && f.makesUnnamedWorktree(list) {
			p.note("its worktree is not known, so it starts in %s", past.Dir)
			list = list.without(f.branching)
		}
		p.Argv = slices.Concat(c.head, f.opening([]string{f.resume[0], id}, list.without(f.choosing)))
		p.Conversation, p.Outcome = past.Conversation, Same
		p.Conversation.ID = id
		return p
	}
	if prompted && !past.Fresh {
		p.note("its first prompt was not given again")
	}
	p.Argv, p.Conversation = First(slices.Concat(c.head, list.without(f.choosing).flat()))
	p.Conversation.Left, p.Outcome = true, New
	return p
}

// goesOnWith returns the id of an agent's conversation, or says that it is a fork in which nothing is known to have been said.
func (f *conversations) goesOnWith(list arguments, last Conversation) (id string, copies bool) {
	chosen := f.chosen(list)
	if list.has(f.forking) {
		// While it loads, a fork may seem to be in the original.
		inOriginal := chosen != "" && last.ID == chosen
		byFile := !list.without(f.forking).has(f.choosing) && !list.has(f.verbs)
		untouched := !last.Begun && !last.Left
		if inOriginal || untouched && (chosen != "" || byFile) {
			return "", true
		}
	} else if last.ID == "" && !last.Left {
		return chosen, false
	}
	if !ValidID(last.ID) {
		return "", false
	}
	return last.ID, false
}

func (p *Plan) dropPrompt(f *conversations, list arguments) arguments {
	for _, a := range list {
		if a.unsure && f.isPrompt(a) {
			p.note("%.40s and the word after it were left out, as that may be a first prompt (write %.40[1]s=VALUE to keep it)", a.name)
		}
	}
	return slices.DeleteFunc(slices.Clone(list), f.isPrompt)
}

// makesUnnamedWorktree holds if each run would get another.
func (f *conversations) makesUnnamedWorktree(list arguments) bool {
	named := func(a argument) bool { return f.branching.has(a.name) && a.value() != "" }
	return list.has(f.branching) && !slices.ContainsFunc(list, named)
}

// relocate fits a command with no prompt to be run in the agent's worktree, without all that took it there.
func (c command) relocate(list arguments, from string) (head []string, moved arguments) {
	list = list.without(c.conversations.branching).without(c.conversations.placing)
	return c.anchored(slices.DeleteFunc(list, func(a argument) bool { return a.name == "" }), from)
}

// anchored makes the paths of a command absolute, so that it can be run in another directory than it was written in.
func (c command) anchored(list arguments, from string) (head []string, moved arguments) {
	f := c.conversations
	for _, word := range c.head {
		if strings.Contains(word, "/") {
			word = anchor(word, from)
		}
		head = append(head, word)
	}
	for _, a := range list {
		if f.paths.has(a.name) {
			a.words = slices.Clone(a.words)
			if option, value, joined := strings.Cut(a.words[0], "="); joined {
				a.words[0] = option + "=" + anchor(value, from)
			}
			for i := 1; i < len(a.words); i++ {
				a.words[i] = anchor(a.words[i], from)
			}
		}
		moved = append(moved, a)
	}
	return head, moved
}

// anchor makes a word absolute if it is the path of something in dir.
func anchor(word, dir string) string {
	path := filepath.Join(dir, word)
	if _, err := os.Stat(path); err != nil || word == "" || filepath.IsAbs(word) {
		return word
	}
	return path
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Continue returns a command that goes on with a stored conversation. A prompt in argv is its next.
// The command was written in the directory from, and is run in the conversation's.
func Continue(argv []string, from string, s Store, e Earlier) ([]string, error) {
	c, list, ok := parseConversing(argv)
	switch {
	case !ok || c.Name != s.Kind:
		return nil, fmt.Errorf("that conversation is one of %s; give a command that starts %[1]s in the terminal, or none", s.Kind)
	case list.has(c.conversations.choosing):
		return nil, errors.New("the command chooses a conversation too; leave that out")
	case !c.conversations.isID(e.ID):
		return nil, fmt.Errorf("%.80q is not the id of a conversation of %s", e.ID, s.Kind)
	case c.conversations.tiedToDir && !isDir(e.Dir):
		return nil, fmt.Errorf("%s finds that conversation only in %q, which is gone; make that directory again", s.Kind, e.Dir)
	}
	if !sameFile(from, e.Dir) {
		c.head, list = c.anchored(list, from)
	}
	return slices.Concat(c.head, c.conversations.opening([]string{c.conversations.resume[0], e.ID}, list)), nil
}

// Fork plans the first run of a copy of an agent's conversation, in that agent's checkout.
func Fork(argv []string, t Transcript, past Past) (p Plan, err error) {
	c, list, ok := parseConversing(argv)
	if !ok || !c.conversations.isID(t.ID) || !filepath.IsAbs(t.Path) {
		return p, fmt.Errorf("its command cannot be made to copy the conversation %.80q", t.ID)
	}
	f := c.conversations
	if f.fork == nil {
		return p, fmt.Errorf("%s has no option that copies a conversation", c.Name)
	}
	list = p.dropPrompt(f, list).without(f.choosing).without(f.branching)
	if past.Worktree != "" && !c.elsewhere {
		p.Worktree = past.Worktree
		c.head, list = c.relocate(list, past.Dir)
	}
	p.Argv, p.Outcome = slices.Concat(c.head, f.opening(f.fork(t), list)), New
	return p, nil
}
