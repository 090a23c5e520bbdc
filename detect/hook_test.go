package detect

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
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
	for payload, want := range map[string]Hook{
		`{"hook_event_name":"SessionStart","session_id":"s1"}`:                                 {Event: HookSession, Session: "s1"},
		`{"hook_event_name":"BeforeAgent","prompt":"hi"}`:                                      {Event: HookPrompt},
		`{"hook_event_name":"PreToolUse","tool_name":"request_user_input"}`:                    {Event: HookQuestion, Tool: "request_user_input"},
		`{"hook_event_name":"Notification","notification_type":"ToolPermission"}`:              {Event: HookPermission},
		`{"hook_event_name":"Notification","notification_type":"idle_prompt"}`:                 {Event: HookStop},
		`{"hook_event_name":"PostToolUseFailure","error":"x","is_interrupt":true}`:             {Event: HookStop},
		`{"hook_event_name":"StopFailure","error":"server_error"}`:                             {Event: HookFailure, Message: "server_error"},
		`{"hook_event_name":"SomethingNew"}`:                                                   {Event: HookOther},
		`{"hook_event_name":"PermissionRequest","tool_input":{"command":["rm","-rf","x"]}}`:    {Event: HookPermission, Subject: "rm -rf x"},
		`{"hook_event_name":"PreToolUse","tool_input":{"command":"a\nb\u001b"}}`:               {Event: HookToolStart, Subject: "a\nb "},
		`{"hook_event_name":"PostToolUse","tool_name":"apply_patch","tool_response":"Done"}`:   {Event: HookToolEnd, Tool: "apply_patch", Edit: true, Message: "Done"},
		`{"hook_event_name":"PostToolUse","tool_name":"TodoWrite"}`:                            {Event: HookToolEnd, Tool: "TodoWrite"},
		`{"hook_event_name":"AfterTool","tool_name":"replace","tool_response":{"error":"no"}}`: {Event: HookToolEnd, Tool: "replace", Failed: true, Message: "no"},
	} {
		got := mustParseHook(t, payload)
		if got.Step = ""; got != want {
			t.Errorf("%s:\n got %+v\nwant %+v", payload, got, want)
		}
	}
}

func TestAStepIsTheCallAndItsResultLessTheNoise(t *testing.T) {
	step := func(command, description, result string) string {
		return mustParseHook(t, fmt.Sprintf(`{"hook_event_name":"PostToolUse","tool_input":{"command":%q,"description":%q},"tool_response":%q}`, command, description, result)).Step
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
	h := mustParseHook(t, fmt.Sprintf(`{"hook_event_name":"PostToolUse","tool_input":{"command":%q},"tool_response":%[1]q}`, big))
	data, err := json.Marshal(h)
	var back Hook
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
