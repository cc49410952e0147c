# SPDX-License-Identifier: GPL-2.0 OR MIT
# A few small objects and a 64 KiB buffer, a round.
use strict;
use warnings;

my ($size, $total) = (65536, 0);
for my $round (1 .. 70_000) {
	my @fields = map { 'x' x (16 + 24 * $_) } 0 .. 19;
	my $buffer = '';
	vec($buffer, $size - 1, 8) = 1;
	$total += @fields + length $buffer;
	undef $buffer;
}
print "$total\n";
