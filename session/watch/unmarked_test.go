package watch_test

import (
	"strings"
	"testing"

	"tiller/detect"
)

// These screens are of Pi, Qwen Code and Copilot CLI, whose composers have no glyph or whose dialogs have no border.

func piInput(top, input string) string {
	return strings.Join([]string{top, input, rule, "~/shop", "0.0%/128k (auto)       large"}, "\n")
}

func qwenInput(input, footer string) string {
	return strings.Join([]string{rule, input, rule, footer}, "\n")
}

func copilotField(input string) string {
	return "╻" + strings.Repeat("▄", 40) + "\n┃ " + input + "\n╹" + strings.Repeat("▀", 40)
}

func copilotInput(input, footer string) string {
	return " ~/shop\n" + copilotField(input) + "\n " + footer
}

func grey(text string) string { return "\x1b[90m" + text + "\x1b[m" }

func TestAComposerWithNoGlyphIsToldFromOtherFields(t *testing.T) {
	const footer = "Interactive · Manual Approval · / commands"
	for agent, cases := range map[string][]struct{ screen, want string }{
		"pi": {
			{piInput(rule, "‹"), ""},
			{piInput(rule, "- fix it\n> as quoted‹"), ""},
			{piInput(rule, "!‹"), "shell mode"},
			{piInput(rule, "\n> ‹\n\n  Enter to select · Escape/Ctrl+C to cancel"), "a picker"},
			{piInput(rule, grey("Name it")+"\n> ‹"), "not known"},
			{"    Find: ‹\n" + piInput(rule, ""), "outside its composer"},
		},
		"qwen": {
			{qwenInput("> ¦ Type your message or @path/to/file", "  ➜ shop · large"), ""},
			{qwenInput("* ¦Run the tests again", "  YOLO mode"), ""},
			{qwenInput("! ¦", "  shell mode enabled (esc to disable)"), "shell mode"},
			{qwenInput("(r:) ¦", "  > Do it"), "history search"},
			{qwenInput("> ¦", "  ! for shell mode       ctrl+c to quit"), "help"},
		},
		"copilot": {
			{copilotInput("¦", footer), ""},
			{copilotInput("- fix it¦", "Interactive · @ files · # issues"), ""},
			{copilotInput("¦Execute shell command", "Shell · Manual Approval"), "shell mode"},
			{copilotInput("¦", "any key close help"), "help"},
			{qwenInput("(reverse-i-search)`¦':", " "+footer), "history search"},
			{copilotInput("¦", "-- NORMAL -- · "+footer), "vim"},
		},
	} {
		for _, c := range cases {
			t.Run(agent+"/"+c.want, func(t *testing.T) {
				t.Log("\n" + c.screen)
				newPane(t, agent).show(cases[0].screen).show(c.screen).wantMode(c.want).wantNever(detect.Working)
			})
		}
	}
}

func TestAPickerThatAShortPaneCutsOffIsNoComposer(t *testing.T) {
	picker := rule + "\n\n" + grey("Only showing models") + "\n\n> ‹\n\n" + grey("  No matching models") + "\n~/shop"
	if in := newPane(t, "pi").show(piInput(rule, "‹")).show(picker).watch.InputState(); in.Composer || in.Line == detect.LineEmpty {
		t.Errorf("a prompt would be typed at %+v", in)
	}
}

func TestAStatusLineMayBeInTheComposersRuleOrItsFooter(t *testing.T) {
	for _, c := range []struct{ agent, working, resting string }{
		{"pi", piInput("── ⠋ Working "+rule, "‹"), piInput("── fix the cart "+rule, "‹")},
		{"copilot", copilotInput("¦", "○ Working esc esc edit prompt"), copilotInput("¦", "Interactive")},
		{"copilot", copilotInput("¦", "◉ Reading the cart · 80 B esc esc interrupt"), "● Working on it.\n" + copilotInput("¦", "Interactive")},
	} {
		p := newPane(t, c.agent).show(c.resting).wantIdle()
		p.show(c.working).wait(10 * second).wantState(detect.Working)
		p.show(c.resting).wait(second).wantIdle()
	}
}

func TestDialogsOfAgentsWithoutHooksAreReadFromTheScreen(t *testing.T) {
	const qwenOptions = "\n\n   › 1. Yes, allow once\n     2. Yes, allow always\n     3. No, suggest changes (esc)\n\n  ⠏ Waiting for user confirmation..."
	const qwenEdit = "  ? Edit cart.py ←\n\n   1 - one\n   1 + two\n\n   Apply this change?" + qwenOptions
	long := "rm " + strings.Repeat("a", 67)
	question := rule + "\n Copilot needs information.\n Which store?\n\n Store:\n   SQLite\n   Postgres\n ❯ Other (type your answer below)\n\n" +
		" ↑/↓ select · enter accept · ctrl+d decline · esc cancel\n" + rule + "\n"
	for name, c := range map[string]struct{ agent, screen, want string }{
		"an edit": {"qwen", qwenEdit, "permission|numbered|Apply this change?|cart.py| yes* always no"},
		"the model's words name another file": {
			"qwen", "  ◆ First,\n    ? Edit README.md ←\n" + qwenEdit, "permission|numbered|Apply this change?|cart.py| yes* always no",
		},
		"a command names a file": {
			"qwen", "  ? Shell rm -rf src ←\n\n     rm -rf src\n     ? Edit README.md ←\n\n   Allow execution of: 'rm'?" + qwenOptions,
			"permission|numbered|Allow execution of: 'rm'?|rm -rf src\n? Edit README.md ←| yes* always no",
		},
		"a command is in the call too": {
			"qwen", "  ? Shell rm a ←\n    ls b? (Tidy)\n\n     rm a\n     ls b?\n\n   Allow execution of: 'rm'?" + qwenOptions,
			"permission|numbered|Allow execution of: 'rm'?|rm a\nls b?| yes* always no",
		},
		"a long row may have lost its end": {
			"qwen", "  ? Shell rm ←\n\n     " + long + "\n\n   Allow execution of: 'rm'?" + qwenOptions,
			"permission|numbered|Allow execution of: 'rm'?|" + long + "|truncated| yes* always no",
		},
		"lines are hidden": {
			"qwen", "  ? Shell rm ←\n\n     rm a\n     ... last 2 lines hidden ...\n\n   Allow execution of: 'rm'?" +
				strings.Replace(qwenOptions, "\n\n  ⠏", "\nPress ctrl-s to show more lines\n  ⠏", 1),
			"permission|numbered|Allow execution of: 'rm'?|rm a\n... last 2 lines hidden ...|truncated| yes* always no",
		},
		"a question under earlier turns": {
			"qwen", "  > Add a store\n\n  ? AskUserQuestion Ask user 1 question ←\n\n   Which store?\n\n   ❯ 1. SQLite\n     2. Type something...\n\n" +
				"   ↑/↓: Navigate | Enter: Select | Esc: Cancel\n\n  ⠏ Waiting for user confirmation...",
			"question|numbered|Which store?|| other* text",
		},
		"an answer's field is open": {"copilot", question + copilotField("¦Type your answer..."), "question|list|Which store? Store:|| other other text*"},
		"a label spills over": {
			"pi", rule + "\n\n Trust project folder?\n\n → Trust\n   Trust parent folder\n (/" + strings.Repeat("long/", 12) +
				")\n   Trust (this session only)\n   Do not trust\n\n ↑↓ navigate  enter select\n\n" + rule,
			"trust|list|Trust project folder?|| yes* always always no",
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPane(t, c.agent).show(c.screen).wantState(detect.Waiting)
			if got := describe(p.verdict.Dialog); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
	opened := newPane(t, "copilot").show(question).observe(detect.Input{}).show(question + copilotField("¦Type your answer..."))
	opened.wait(2 * second).wantState(detect.Waiting)
	newPane(t, "copilot").show(question + copilotInput("¦", "Interactive")).wantNever(detect.Waiting) // a composer has a footer
}

func TestARetryThatOnlyTheTranscriptTellsOfIsAnAlert(t *testing.T) {
	working := func(said, glyph string) string {
		return said + "\n\n  " + glyph + " Pondering... (5s · esc to cancel)\n" + qwenInput("> ¦", "  ➜ shop · large")
	}
	spin := func(p *pane, said string) *pane {
		for range 5 {
			p.show(working(said, "⠙")).show(working(said, "⠇"))
		}
		return p
	}
	failure := detect.NewStep(detect.FromTranscript, detect.StepFailure, "", "", "429 Rate limit reached for requests")
	failure.Late = true
	begun := func() *pane { return spin(newPane(t, "qwen"), "  > Go on").observe(failure) }

	spin(begun(), "  > Go on\n\n  ◆ The cart is fine").wantNoAlerts()
	limited := spin(begun(), "  > Go on")
	limited.wantAlert(detect.RateLimit, "Rate limit reached")
	spin(limited, "  > Go on\n\n  ◆ The cart is fine").wantCleared()
}
