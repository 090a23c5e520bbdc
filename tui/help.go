package tui

import (
	"slices"
	"strings"

	"tiller/config"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/service"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

const (
	// Three columns fit in the help's box at 80x24.
	helpColumnWidth = 24
	maxHelpColumns  = 3
	helpHeight      = 19 // above the legend
)

// helpLine is some keys, and a few words for them.
type helpLine struct{ keys, words string }

type helpGroup struct {
	title string
	lines []helpLine
}

// helpWriter spells the keys in force, and notes which actions it has been asked for.
type helpWriter struct {
	settings *config.Settings
	listed   []config.Action
}

// line has the first key of each action.
func (w *helpWriter) line(words string, actions ...config.Action) helpLine {
	w.listed = append(w.listed, actions...)
	var keys []string
	for _, action := range actions {
		if bound := w.settings.Keys[action]; len(bound) > 0 {
			keys = append(keys, bound[0].String())
		}
	}
	return helpLine{joinKeys(keys), words}
}

// joinKeys writes the four arrows as one word, if they have the same modifiers.
func joinKeys(keys []string) string {
	if len(keys) > 0 {
		held := strings.TrimSuffix(keys[0], "Left")
		if slices.Equal(keys, []string{held + "Left", held + "Down", held + "Up", held + "Right"}) {
			return held + "←↓↑→"
		}
	}
	return strings.Join(keys, " ")
}

// helpGroups ends with every action that has a key and is in no other group.
func helpGroups(settings *config.Settings) []helpGroup {
	w := &helpWriter{settings: settings}
	groups := []helpGroup{
		{"Steer", []helpLine{
			w.line("who needs you", config.Attention),
			w.line("inbox", config.Inbox),
			w.line("send a prompt", config.Send),
			w.line("mark; edit queue", config.Mark, config.Queue),
			w.line("read conversation", config.Read),
			w.line("hand off", config.HandOff),
			w.line("why this state", config.Explain),
		}},
		{"Work", []helpLine{
			w.line("new task", config.New),
			w.line("backlog", config.Backlog),
			w.line("review", config.Diff),
			w.line("land; undo", config.Land, config.Undo),
			w.line("compare attempts", config.Compare),
			w.line("workflow steps", config.Workflow),
		}},
		{"Pane", []helpLine{
			w.line("shell beside it", config.Shell),
			w.line("close; restart", config.Close, config.Restart),
			w.line("rename", config.Rename),
			w.line("scroll and copy", config.Scroll),
			w.line("search all output", config.Search),
			w.line("rewind", config.Rewind),
		}},
		{"Go to", []helpLine{
			{"1-9", "by number"},
			w.line("any number", config.Number),
			w.line("a neighbour", config.Left, config.Down, config.Up, config.Right),
			w.line("next; previous", config.Next, config.Previous),
			w.line("the last used", config.Last),
			w.line("pick by name", config.Pick),
			w.line("project", config.PreviousProject, config.NextProject),
			w.line("workspace", config.Switch),
		}},
		{"Layout", []helpLine{
			w.line("zoom", config.Zoom),
			w.line("next layout", config.Layout),
			w.line("split", config.SplitRight, config.SplitDown),
			w.line("bring an agent", config.BringRight, config.BringDown),
			w.line("resize", config.ResizeLeft, config.ResizeDown, config.ResizeUp, config.ResizeRight),
			w.line("swap", config.SwapPrevious, config.SwapNext),
			w.line("hide", config.Hide),
			w.line("wall; sidebar", config.Wall, config.Sidebar),
			w.line("fit to its pane", config.Fit),
		}},
		{"Console", []helpLine{
			w.line("commands; keys", config.Palette, config.Help),
			w.line("detach", config.Detach),
			{settings.Prefix.String(), "send it on"},
		}},
	}
	more := helpGroup{title: "More"}
	for _, c := range config.Commands {
		if !slices.Contains(w.listed, c.Action) {
			more.lines = append(more.lines, w.line(c.Help, c.Action))
		}
	}
	own := helpGroup{title: "Your own"}
	for _, c := range settings.OwnCommands {
		own.lines = append(own.lines, helpLine{c.KeyName(), c.Title})
	}
	groups = append(groups, more, own)
	for i := range groups {
		groups[i].lines = slices.DeleteFunc(groups[i].lines, func(l helpLine) bool { return l.keys == "" })
	}
	return slices.DeleteFunc(groups, func(g helpGroup) bool { return len(g.lines) == 0 })
}

func (g helpGroup) rows(t *theme.Theme) []string {
	keysWidth := 0
	for _, l := range g.lines {
		keysWidth = max(keysWidth, text.Width(l.keys))
	}
	rows := []string{t.Bold.Render(g.title)}
	for _, l := range g.lines {
		rows = append(rows, t.Accent.Render(text.Fit(l.keys, keysWidth))+" "+text.Label(l.words))
	}
	return rows
}

// inColumns deals blocks out in order to the shortest columns that hold them. It parts a block only to keep to one screen.
func inColumns(blocks [][]string, count int) (columns [][]string) {
	rows := slices.Concat(blocks...)
	even := (len(rows) + count - 1) / count
	for height := even; height <= helpHeight; height++ {
		columns = nil
		for _, block := range blocks {
			if last := len(columns) - 1; last >= 0 && len(columns[last])+len(block) <= height {
				columns[last] = append(columns[last], block...)
			} else {
				columns = append(columns, slices.Clone(block))
			}
		}
		if len(columns) <= count {
			return columns
		}
	}
	return slices.Collect(slices.Chunk(rows, even))
}

func openHelp(svc *service.Services) {
	rows := func(t *theme.Theme, width int) []string { return helpRows(svc.Settings, t, width) }
	svc.Overlays.Open(dialog.NewSheet("Keys: press "+svc.Settings.Prefix.String()+", then", rows))
}

func helpRows(settings *config.Settings, t *theme.Theme, width int) (rows []string) {
	var blocks [][]string
	for _, g := range helpGroups(settings) {
		blocks = append(blocks, g.rows(t))
	}
	count := max(1, min(width/helpColumnWidth, maxHelpColumns))
	step := (width + 1) / count
	for x, column := range inColumns(blocks, count) {
		for y, row := range column {
			if y == len(rows) {
				rows = append(rows, "")
			}
			rows[y] = text.Fit(rows[y], x*step) + text.Cut(row, step-1)
		}
	}
	rows = append(rows, legend(t, width)...)
	return append(rows, dialog.Wrap("Every other key goes to the focused agent. Click to focus, drag to copy.", t.Muted, width)...)
}

func legend(t *theme.Theme, width int) []string {
	var items []string
	for rank, word := range [roster.Ranks]string{
		roster.Waiting: "needs you", roster.Stuck: "stuck", roster.Failed: "failed", roster.Done: "done",
		roster.Working: "working", roster.Idle: "idle", roster.Ended: "exited",
	} {
		if word != "" {
			items = append(items, t.Mark(roster.Rank(rank), " "+word))
		}
	}
	return text.WrapItems(items, "  ", width)
}
