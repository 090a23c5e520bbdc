package client_test

import (
	"context"
	"fmt"
	"strings"

	"tiller/session/client"
	"tiller/session/wire"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// This starts a program, prompts it through the guard, and waits for its answer.
func Example() {
	ctx := context.Background()
	c := must(client.Dial(ctx, "")) // the workspace that the tiller command would use
	defer c.Close()

	agent := must(c.Spawn(ctx, wire.Spec{Name: "adder", CLI: "sh", Args: []wire.Bytes{"-c", `read -r sum; echo "= $(($sum))"; cat`}}))
	receipt := must(c.Prompt(ctx, wire.SendPrompt{Target: wire.Target{ID: agent.ID}, Text: "6 * 7", Until: wire.UntilDelivered}))
	met := must(c.Wait(ctx, wire.Wait{IDs: []string{agent.ID}, Match: `= \d+`}))
	fmt.Println(receipt.Status, *met[0].Match)
	// Output: delivered = 42
}

func ExampleClient_SubscribeWorkerOutput() {
	ctx := context.Background()
	c := must(client.Dial(ctx, ""))
	defer c.Close()
	must(c.Spawn(ctx, wire.Spec{Name: "echo", CLI: "cat"}))

	sub := must(c.SubscribeWorkerOutput(ctx, "echo"))
	defer sub.Close()
	if err := c.SendInput(ctx, wire.SendInput{Target: wire.Target{Name: "echo"}, Data: "hello\r"}); err != nil {
		panic(err)
	}
	var output string
	for e, err := range sub.Events() {
		// The terminal echoes the line, and then cat prints it.
		if output += string(must(e, err).Output()); strings.Count(output, "\n") == 2 {
			fmt.Printf("%q up to offset %d\n", output, e.Offset)
			break
		}
	}
	// Output: "hello\r\nhello\r\n" up to offset 14
}

func ExampleClient_Subscribe() {
	ctx := context.Background()
	c := must(client.Dial(ctx, ""))
	defer c.Close()

	sub := must(c.Subscribe(ctx, wire.Subscribe{Filter: wire.Filter{Kinds: []wire.Kind{wire.KindExited}}}))
	defer sub.Close()
	must(c.Spawn(ctx, wire.Spec{Name: "build", CLI: "false"}))
	for e, err := range sub.Events() {
		fmt.Println(must(e, err).Name, "exited with", *e.Code)
		break
	}
	// Output: build exited with 1
}
