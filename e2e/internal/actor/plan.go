package actor

import (
	"fmt"
	"strings"
)

// planAndEdit is for Claude Code. It offers a plan of 40 steps with only the last on its screen, edits a file, and returns its answer.
func (s *scribe) planAndEdit() string {
	const (
		call   = `"type":"assistant","message":{"content":[{"type":"tool_use","id":"p","name":%s,"input":{%s:%s,"content":"rate = 20"}}]}`
		result = `"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"p","content":"as you wish"}]}`
	)
	var plan strings.Builder
	for n := 1; n <= 40; n++ {
		fmt.Fprintf(&plan, "%d. Take **step %d** with care\n", n, n)
	}
	s.write(call, "ExitPlanMode", "plan", plan.String())
	s.menu("Would you like to proceed?", []string{"  and take step 40 with care"}, "Yes, manually approve edits", "No")
	s.write(result)
	s.write(call, "Write", "file_path", s.dir+"/tax.toml")
	s.write(result)
	s.work(5 * frame)
	return "The **tax** is in. Shall I [ship](https://a.example) it?"
}
