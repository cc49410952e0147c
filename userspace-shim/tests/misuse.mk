# SPDX-License-Identifier: GPL-2.0 OR MIT
# Reaches inside the library, so it is linked with the objects. Needs DEBUG=1.

$(O)/tests/rules: private LINK_FLAGS = -pthread
$(O)/tests/rules: $(O)/obj/api/userspace-shim/tests/misuse/rules.o $(API_OBJECTS)
	$(link)
