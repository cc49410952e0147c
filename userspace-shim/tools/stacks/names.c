// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The names of locations: from a symbolizer's text, or else offsets. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "../common/text.h"
#include "profile.h"

#define UNKNOWN "??"

static void add_line(struct profile *profile, struct location *location,
		     const char *function, const char *file,
		     unsigned int number)
{
	location->lines = resize_array(location->lines, location->nr_lines + 1,
				       sizeof(*location->lines));
	location->lines[location->nr_lines++] = (struct line){
		set_string(&profile->strings, function),
		set_string(&profile->strings, file),
		number,
	};
}

/* @place is "FILE:LINE", and perhaps a remark with no colon. */
static void take_line(struct profile *profile, struct location *location,
		      char *function, char *place)
{
	char *colon = strrchr(place, ':');

	if (!colon || !*function || !strcmp(function, UNKNOWN))
		return;
	*colon = '\0';
	tidy_rust_name(function);
	add_line(profile, location, function,
		 strcmp(place, UNKNOWN) ? place : "",
		 strtoul(colon + 1, NULL, 10));
	location->named = true;
}

static bool parse_address(const char *text, uint64_t *address)
{
	char *end;

	*address = strtoull(text, &end, 16);
	return !strncmp(text, "0x", 2) && !*end;
}

/* Each address starts afresh, so a name with a newline spoils only its own frame. */
void profile_take_names(struct profile *profile, struct location **locations,
			size_t count, char *answer)
{
	struct location *location = NULL;
	char *text, *function = NULL;
	uint64_t address;
	size_t next = 0;

	while ((text = strsep(&answer, "\n"))) {
		if (parse_address(text, &address)) {
			while (next < count &&
			       locations[next]->address < address)
				next++;
			location = next < count && locations[next]->address ==
							   address ?
					   locations[next++] :
					   NULL;
			function = NULL;
		} else if (function) {
			take_line(profile, location, function, text);
			function = NULL;
		} else if (location) {
			function = text;
		}
	}
}

static void name_by_offset(struct profile *profile, struct location *location)
{
	char *name = text_format("%s+0x%" PRIx64,
				 location->binary ?
					 basename(location->binary->path) :
					 "[unknown code]",
				 location->address);

	add_line(profile, location, name, "", 0);
	free(name);
}

void profile_finish(struct profile *profile)
{
	for (uint32_t i = 0; i < profile->locations.count; i++) {
		struct location *location = profile->locations.entries[i];

		if (location->label)
			add_line(profile, location, location->label, "", 0);
		else if (!location->named)
			name_by_offset(profile, location);
	}
	profile_classify(profile);
	profile_write_notes(profile);
}
