// Delivers through an agent's socket with Agent Relay's own client.
import { RelayPtyOrchestrator } from '@agent-relay/wrapper';

const client = new RelayPtyOrchestrator({ name: 'a', command: 'unused', cwd: process.cwd() });
client.socketPath = process.argv[2];
await client.attemptSocketConnection(5000);
for (const n of [1, 2]) {
  console.log('delivered', await client.injectMessage({ from: 'Ann', body: `task ${n}`, messageId: `message-${n}` }));
}
process.exit(0);
