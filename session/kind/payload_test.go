package kind

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"tiller/detect"
)

func mustParseHook(t *testing.T, payload string) Hook {
	t.Helper()
	h, err := ParseHook([]byte(payload))
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func TestEachAgentsHooksAreRead(t *testing.T) {
	for payload, want := range map[string]detect.Step{
		`{"hook_event_name":"SessionStart","session_id":"s1"}`:                                 {Event: detect.StepSession},
		`{"hook_event_name":"BeforeAgent","prompt":"hi"}`:                                      {Event: detect.StepPrompt},
		`{"hook_event_name":"PreToolUse","tool_name":"request_user_input"}`:                    {Event: detect.StepQuestion, Tool: "request_user_input"},
		`{"hook_event_name":"Notification","notification_type":"ToolPermission"}`:              {Event: detect.StepPermission},
		`{"hook_event_name":"Notification","notification_type":"idle_prompt"}`:                 {Event: detect.StepStop},
		`{"hook_event_name":"PostToolUseFailure","error":"x","is_interrupt":true}`:             {Event: detect.StepStop},
		`{"hook_event_name":"StopFailure","error":"server_error"}`:                             {Event: detect.StepFailure, Message: "server_error"},
		`{"hook_event_name":"SomethingNew"}`:                                                   {Event: detect.StepOther},
		`{"hook_event_name":"PermissionRequest","tool_input":{"command":["rm","-rf","x"]}}`:    {Event: detect.StepPermission, Subject: "rm -rf x"},
		`{"hook_event_name":"PreToolUse","tool_input":{"command":"a\nb\u001b"}}`:               {Event: detect.StepToolStart, Subject: "a\nb "},
		`{"hook_event_name":"PostToolUse","tool_name":"apply_patch","tool_response":"Done"}`:   {Event: detect.StepToolEnd, Tool: "apply_patch", Edit: true, Message: "Done"},
		`{"hook_event_name":"PostToolUse","tool_name":"TodoWrite"}`:                            {Event: detect.StepToolEnd, Tool: "TodoWrite"},
		`{"hook_event_name":"AfterTool","tool_name":"replace","tool_response":{"error":"no"}}`: {Event: detect.StepToolEnd, Tool: "replace", Edit: true, Failed: true, Message: "no"},
	} {
		got := mustParseHook(t, payload).Step
		got.Call, got.Digest, got.Failure, want.Source = "", "", want.Failure, detect.FromHook
		if got != want {
			t.Errorf("%s:\n got %+v\nwant %+v", payload, got, want)
		}
	}
}

func TestAStepIsTheCallAndItsResultLessTheNoise(t *testing.T) {
	step := func(command, description, result string) string {
		return mustParseHook(t, fmt.Sprintf(`{"hook_event_name":"PostToolUse","tool_input":{"command":%q,"description":%q},"tool_response":%q}`, command, description, result)).Step.Digest
	}
	first := step("make", "Build", "Chunk ID: 3f2a1b\nWall time: 0.51 seconds\n2 failed")
	if step("make", "Build again", "Chunk ID: 901277\nWall time: 1.2 seconds\n2 failed") != first || step("make", "", "Chunk ID: fcdeab\nWall time: 1 seconds\n2 failed") != first {
		t.Error("a description, an id or a time made another step")
	}
	if step("make", "Build", "Chunk ID: 3f2a1b\nWall time: 0.51 seconds\n1 failed") == first || step("make -j", "Build", "Chunk ID: 3f2a1b\nWall time: 0.51 seconds\n2 failed") == first {
		t.Error("another count or command made the same step")
	}
	long := strings.Repeat("x\n", 1000)
	if step("make", "", long+"a\n"+long) == step("make", "", long+"b\n"+long) {
		t.Error("a change in the middle of a long result was lost")
	}
}

func TestAHookIsSmallAndSurvivesJSON(t *testing.T) {
	big := strings.Repeat("many words\n", 20000)
	h := mustParseHook(t, fmt.Sprintf(`{"hook_event_name":"PostToolUse","tool_input":{"command":%q},"tool_response":%[1]q}`, big)).Step
	data, err := json.Marshal(h)
	var back detect.Step
	if err != nil || len(data) > 8<<10 || json.Unmarshal(data, &back) != nil || back != h {
		t.Errorf("%d bytes, %v", len(data), err)
	}
}

func TestABadHookPayloadIsRefused(t *testing.T) {
	for _, payload := range []string{"", "[]", "{", "{}", "null"} {
		if _, err := ParseHook([]byte(payload)); err == nil {
			t.Errorf("%q was accepted", payload)
		}
	}
}

func TestAHookGivesTheConversationAndTheWholeAnswer(t *testing.T) {
	answer := strings.Repeat("A paragraph.\n\n", 1000)
	for event, want := range map[string]string{"Stop": answer, "StopFailure": "", "SessionStart": ""} {
		h := mustParseHook(t, "\ufeff"+fmt.Sprintf(`{"hook_event_name":%q,"session_id":"s1","last_assistant_message":%q}`, event, answer))
		if h.Session != "s1" || h.Answer != want {
			t.Errorf("%s: conversation %q, and an answer of %d bytes", event, h.Session, len(h.Answer))
		}
	}
}

func TestEachAgentsShellToolIsKnown(t *testing.T) {
	for tool, want := range map[string]bool{"Bash": true, "exec_command": true, "run_shell_command": true, "Read": false} {
		if got := mustParseHook(t, fmt.Sprintf(`{"hook_event_name":"PostToolUse","tool_name":%q}`, tool)).Step.Shell; got != want {
			t.Errorf("%s: got %v", tool, got)
		}
	}
}
