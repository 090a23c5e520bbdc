package client_test

import (
	"context"
	"fmt"
	"log"

	"tiller/session/client"
	"tiller/session/wire"
)

// This lists the agents that are going nowhere, in the workspace that the
// tiller command would use.
func Example() {
	ctx := context.Background()
	c, err := client.Dial(ctx, "")
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()

	agents, err := c.List(ctx, wire.List{Select: "stuck:any"})
	if err != nil {
		log.Print(err)
	}
	for _, a := range agents {
		fmt.Println(a.Name, a.Stuck.Evidence)
	}
}
