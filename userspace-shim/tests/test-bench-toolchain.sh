#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Needs: python3 python3-docutils
# make bench-toolchain, on stand-ins for the toolchain, its jobs and the kernel.
# shellcheck source=userspace-shim/tests/lib.sh
. "$(dirname "$0")/lib.sh"

cd "$tmp" || exit
mkdir -p build debian/bin
ln -s "$O/ashlar" build
cp "$top"/userspace-shim/bench/*.py .
cp "$O/libashlar-malloc.a" ashlar.a
gcc -fno-builtin -c "$top/userspace-shim/tests/tools/bump-malloc.c" -o peer.a || exit
ln -s /bin/echo debian/bin/clang
sed -i "s|/usr/lib/llvm-19|$tmp/debian|" toolchain.py

cat >tool.c <<'END'
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(int argc, char **argv)
{
	return puts(strstr(argv[0], getenv("ODD") ?: "?") ? "odd" : "object") < 0;
}
END
gcc -c tool.c || exit
cat >job <<'END'
#!/bin/bash
exec "${@:2}" clang-19 "$1" -o /dev/null
END
cat >linker <<'END'
#!/bin/bash
mkdir -p "$1/bin"
echo "$STRINGS" >"$1/strings"
[ -z "${FORGET-}" ] || set -- "$1"
gcc tool.o -Wl,-u,malloc "${@:2}" -o "$1/bin/clang" && ln -sf clang "$1/bin/ld.lld"
END
cat >tiny-kernel <<'END'
#!/bin/bash
case $1 in
build)
	mkdir -p "$3/arch/x86/boot"
	"$2/bin/clang" | tee "$3/vmlinux" >"$3/arch/x86/boot/bzImage" ;;
boot) [ -z "${DEAD-}" ] ;;
esac
END
chmod +x job linker tiny-kernel

bench() {
	python3 -B toolchain.py --build build --ashlar ashlar.a --tables . \
		--link-script "$tmp/linker" --archives peer=peer.a --rounds 2 "$@" >out 2>&1
}

refused() {
	fails bench "${@:2}"
	grep -- "$1" out
	[ ! -e toolchain.txt ]
}

refusals() {
	refused "no part 'linker'" --parts linker
	refused "no variant 'hoard'" --only hoard
	refused 'does not define malloc' --archives idle=tool.o
	refused "run the part 'tinyconfig' first" --parts boot
	FORGET=1 refused "ashlar's clang has the wrong malloc"
	ODD=/peer/ refused 'output of peer .* differs' --parts lld --only peer
	ODD=/peer/ refused 'kernels in .* differ' --parts tinyconfig --only peer
}
check "a link that did not take, or another output, stops it" refusals

in_pieces() {
	bench --parts 'kernel clang++:3'
	grep 'until these have run: lld on peer' out
	DEAD=1 refused 'boot .* failed' --parts lld,thinlto,lld-16,thinlto-16,tinyconfig,boot
	bench --parts boot
	rst2html --halt=warning toolchain.txt /dev/null
	tr '\n' ' ' <toolchain.txt | grep 'clang++, CPU time in 3 duels'
	python3 - <<-'END'
		import json, math
		jobs = "kernel clang++ lld thinlto lld-16 thinlto-16 tinyconfig".split()
		results = [json.load(open(f"build/bench/toolchain/{job}.json")) for job in jobs]
		peer, musl = (math.prod(r[n]["time"]["ratio"] for r in results) ** (-1 / 7)
		              for n in ("peer", "musl"))
		rows = [[w for w in line.split() if w[0] != "±"] for line in open("toolchain.txt")]
		heading, means = (next(r for r in rows if r[:1] == [w]) for w in ("Job", "Mean"))
		assert heading[1:7] == "peer musl-strings musl debian best peer".split(), heading
		assert means[1::2] == [f"{peer:.3f}", f"{musl:.3f}", f"{peer:.3f}"], means
	END
	equal "$(cd build/bench/toolchain/linked && grep -r --include=strings musl)" musl/strings:musl
}
check "it runs in pieces, and writes the table once the kernel has booted" in_pieces

# The races are drawn from a seeded distribution, in which Ashlar takes 0.8 of the time.
narrowed() {
	python3 -B - <<-'END'
		import json, math, random, statistics, sys
		import racing, toolchain

		def race_commands(self, title, commands, options):
		    def match():
		        logs = [random.gauss(math.log(1.25), noise) for _ in range(int(options[1][2:]))]
		        centre, margin = statistics.mean(logs), 2 * statistics.stdev(logs) / len(logs) ** 0.5
		        score = {key: math.exp(centre + side * margin)
		                 for key, side in (("low", -1), ("ratio", 0), ("high", 1))}
		        score |= {"value": 1, "baseline": 1}
		        return {"time": score, "memory": score, "samples": logs, "method": "turns", "compared": 1}
		    return {name: match() for name in list(commands)[1:]}

		def result(part):
		    sys.argv[1:] = "--build drawn --ashlar ashlar.a --tables . --only musl --parts".split() + [part]
		    toolchain.main()
		    match = json.load(open("drawn/bench/toolchain/lld-16.json"))["musl"]
		    return match["samples"], racing.Ratio(1, 0) / racing.ratio(match)

		racing.Racer.race_commands = race_commands
		toolchain.Bench.link = lambda *_: None
		random.seed(1)
		noise = 0.2
		logs, gap = result("lld-16")
		assert 200 < len(logs) < 340 and len(logs) % 2 == 0, len(logs)
		assert 0.017 < gap.half_width() < 0.0195, gap
		assert math.isclose(gap.value, math.exp(-statistics.mean(logs))), gap
		assert math.isclose(gap.margin, 2 * statistics.stdev(logs) / len(logs) ** 0.5, rel_tol=0.03)
		assert len(result("lld-16:8")[0]) == 8
		noise = 0.01
		assert len(result("lld-16")[0]) == 60
		noise = 2
		assert len(result("lld-16")[0]) == 600
	END
}
check "threaded races go on until their margins are under 0.02, within a bound" narrowed

stale() {
	ar ds ashlar.a new.o
	bench --parts tables
	grep 'until these have run: kernel on peer, kernel on musl-strings' out
}
check "results from an earlier archive do not count" stale
