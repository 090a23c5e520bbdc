package cli

import (
	_ "embed"

	"github.com/spf13/cobra"
)

//go:embed skill.md
var skillText string

func (a *app) skillVerb() *cobra.Command {
	return &cobra.Command{
		Use:   "skill",
		Short: "Print instructions with which an agent can drive tiller",
		Long: `Print instructions with which an agent can start helpers, prompt them, read their
answers and add tasks. They are a SKILL.md in the Agent Skills format. Save it as

  ~/.claude/skills/tiller/SKILL.md   for Claude Code
  ~/.agents/skills/tiller/SKILL.md   for Codex, Gemini CLI, OpenCode, Pi,
                                     Qwen Code and Copilot CLI

or under the same folders of one repository. Save it again after an upgrade.`,
		Example: "  mkdir -p ~/.claude/skills/tiller && tiller skill > ~/.claude/skills/tiller/SKILL.md",
		Args:    takes(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(*cobra.Command, []string) error {
			if a.json {
				return printJSON(struct {
					Text string `json:"text"`
				}{skillText})
			}
			return printText(skillText)
		},
	}
}
