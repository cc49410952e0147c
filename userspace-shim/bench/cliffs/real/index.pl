# SPDX-License-Identifier: GPL-2.0 OR MIT
# Indexes generated text by word, and prints the index into one long string.
use strict;
use warnings;

srand 1;
for my $pass (1 .. 2) {
	my (%lines_of, $report);
	for my $number (1 .. 15_000) {
		my $line = join ' ', map { sprintf 'w%x', 200_000 * rand() ** 3 } 1 .. 8;
		push @{ $lines_of{$_} }, $number for split ' ', $line;
	}
	$report .= "$_: @{ $lines_of{$_} }\n" for sort keys %lines_of;
	print length $report, "\n";
}
