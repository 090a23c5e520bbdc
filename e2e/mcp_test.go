package e2e

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tiller/e2e/internal/rig"
)

func TestASupervisorDrivesTheWorkspaceByMCP(t *testing.T) {
	needProgram(t, "git")
	r := start(t)
	r.Write("bin/claude", "#!/bin/sh\nexec "+strings.Join(actorCommand(r), " "))
	r.Must("new", "shell", "--", "sh")
	r.Wait("shell", "--for", "idle")
	cmd := r.With("PATH="+r.Path("bin")+":"+os.Getenv("PATH")).Command(t.Context(), rig.Binary, "mcp")
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: cmd}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close() //nolint:errcheck // the test is over
	for _, step := range []struct {
		tool, arguments, want string
		refused               bool
	}{
		{"spawn_agent", `{"name":"kid","cli":"claude"}`, `"name":"kid"`, false},
		{"send_prompt", `{"name":"kid","text":"hello","wait":"done"}`, "You said 5 bytes", false},
		{"read_agent", `{"name":"kid"}`, "Read notes.md", false},
		{"read_agent", `{"name":"kid","last":true}`, "That is all", false},
		{"wait_for_agents", `{"name":"kid","for":["exited"],"timeout_seconds":0.01}`, `"timed_out":true`, false},
		{"send_prompt", `{"name":"kid","text":"ask make clean"}`, `"status"`, false},
		{"wait_for_agents", `{"name":"kid","for":["waiting"]}`, "make clean", false},
		{"explain_agent", `{"name":"kid"}`, `"why"`, false},
		{"list_agents", `{}`, `"name":"shell"`, false},
		{"list_turns", `{"name":"kid","count":1}`, `"prompt":"ask make clean"`, false},
		{"list_tasks", `{}`, `"limit":4`, false},
		{"read_usage", `{"hours":1}`, `"agents":[]`, false},
		{"read_review", `{"name":"kid"}`, "not in a git repository", true},
		{"list_conversations", `{}`, `"conversations":[]`, false},
		{"list_undo", `{}`, `"steps":[]`, false},
		{"spawn_agent", `{"cli":"sh"}`, "can start only", true},
		{"spawn_agent", `{"cli":"claude","cwd":"/"}`, "outside its own directory", true},
		{"send_prompt", `{"name":"shell","text":"ls"}`, "which is a shell", true},
		{"release_agent", `{"name":"shell"}`, "did not spawn", true},
		{"read_agent", `{"name":"kit"}`, "no agent named", true},
		{"release_agent", `{"name":"kid"}`, `"exited"`, false},
	} {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: step.tool, Arguments: json.RawMessage(step.arguments)})
		if err != nil {
			t.Fatalf("%s %s: %v", step.tool, step.arguments, err)
		}
		if text := result.Content[0].(*mcp.TextContent).Text; result.IsError != step.refused || !strings.Contains(text, step.want) {
			t.Fatalf("%s %s gave %s", step.tool, step.arguments, text)
		}
	}
}
