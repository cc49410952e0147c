// SPDX-License-Identifier: GPL-2.0 OR MIT
// What node takes from malloc: buffers, zlib's state, and the compiler's zones.
const vm = require('vm');
const zlib = require('zlib');

const recent = new Array(300);
let total = 0;
for (let n = 0; n < 1400; n++) {
	const rows = Array.from({ length: 1 + (n * 37) % 200 }, (_, id) => ({ id, name: `row ${id * n}` }));
	const text = JSON.stringify(rows);
	total += zlib.gunzipSync(zlib.gzipSync(text, { level: 1 })).length;
	total += new vm.Script(`(${text}).length`).runInThisContext();
	recent[(n * 7919) % recent.length] = Buffer.alloc(256 << n % 12, text);
}
console.log(total);
