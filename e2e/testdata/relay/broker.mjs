// Drives `tiller serve --stdio` with Agent Relay's own client.
import { AgentRelayClient } from '@agent-relay/sdk/client';

const client = await AgentRelayClient.start({ binaryPath: process.argv[2], cwd: process.cwd() });
const event = (wanted) => new Promise((resolve) => client.onEvent((e) => wanted(e) && resolve(e)));
const names = async () => (await client.listAgents()).map((a) => `${a.name}:${a.runtime}`).join(' ');

let output = '';
const shouted = event((e) => e.kind === 'worker_stream' && e.name === 'w' && (output += e.chunk).includes('HELLO'));
const spawned = await client.spawnPty({ name: 'w', cli: 'tr', args: ['a-z', 'A-Z'] });
console.log('spawned', spawned.name, spawned.runtime);
console.log('listed', await names());
await client.sendInput('w', 'hello\r');
console.log('streamed', (await shouted).stream);
console.log('resized', (await client.resizePty('w', 30, 90)).name);
console.log('messaged', (await client.sendMessage({ to: 'a', text: 'hi', from: 'Bo' })).targets.join());
console.log('counted', (await client.getStatus()).agent_count);
const released = event((e) => e.kind === 'agent_released');
await client.release('w');
console.log('released', (await released).name);
await client.spawnPty({ name: 'left', cli: 'cat' });
await client.shutdown();
