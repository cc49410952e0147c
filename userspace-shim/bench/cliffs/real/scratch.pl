# SPDX-License-Identifier: GPL-2.0 OR MIT
# A 64 KiB buffer for a read and twenty short strings, a round.
use strict;
use warnings;

my @templates = map { 'x' x (16 + 24 * $_) } 0 .. 19;
my $total = 0;
open my $input, '<', '/dev/null' or die "/dev/null: $!";
for my $round (1 .. 130_000) {
	sysread $input, my $buffer, 65536;
	my @fields = map { "$_." } @templates;
	$total += @fields;
	undef $buffer;
}
print "$total\n";
