// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Reading call frame information. A function's description (FDE) and the part that
 * it shares with others (CIE) are programs, which build the rule for each address.
 * Whatever is not understood gives a rule that ends the walk.
 */
#include <linux/minmax.h>

#include "cfi.h"

/* The instructions. The first three have an operand in their low six bits. */
enum {
	CFA_ADVANCE = 0x40,
	CFA_OFFSET = 0x80,
	CFA_RESTORE = 0xc0,
	CFA_NOP = 0,
	CFA_ADVANCE_1 = 2,
	CFA_ADVANCE_2,
	CFA_ADVANCE_4,
	CFA_OFFSET_EXTENDED,
	CFA_RESTORE_EXTENDED,
	CFA_UNDEFINED,
	CFA_SAME_VALUE,
	CFA_REGISTER,
	CFA_REMEMBER,
	CFA_RECALL,
	CFA_DEFINE,
	CFA_DEFINE_REGISTER,
	CFA_DEFINE_OFFSET,
	CFA_DEFINE_EXPRESSION,
	CFA_EXPRESSION,
	CFA_OFFSET_SIGNED,
	CFA_TOGGLE_SIGNING = 0x2d,
	CFA_ARGUMENTS_SIZE,
};

/* The operations of the only expressions that compilers and libc use here. */
#define OP_DEREFERENCE 0x06
#define OP_REGISTER_PLUS 0x70

/* Parts of a pointer's encoding. */
#define POINTER_SIGNED 0x08
#define POINTER_RELATIVE 0x10

#define MAX_REMEMBERED 4

struct cfi_cursor {
	const struct loaded *object;
	uintptr_t at, end; /* after an error, @at is past @end */
	uintptr_t window_at, window_size;
	uint8_t window[128];
};

struct cfi_machine {
	struct cfi_cursor in;
	uint64_t code_factor, return_register;
	int64_t data_factor;
	uint8_t encoding;
	uintptr_t location, function_size;
	uintptr_t common_code, common_end;
	struct cfi_rule rule, initial, remembered[MAX_REMEMBERED];
	unsigned int nr_remembered;
};

static void give_up(struct cfi_cursor *in)
{
	in->at = in->end + 1;
}

static uint8_t next_byte(struct cfi_cursor *in)
{
	if (in->at < in->end && in->at - in->window_at >= in->window_size) {
		in->window_at = in->at;
		in->window_size =
			loaded_read(in->object, in->window, in->at,
				    min(sizeof(in->window), in->end - in->at));
	}
	if (in->at < in->end && in->window_size)
		return in->window[in->at++ - in->window_at];
	give_up(in);
	return 0;
}

static uint64_t extend_sign(uint64_t value, unsigned int bits)
{
	return bits < 64 && value >> (bits - 1) ? value | ~0ULL << bits : value;
}

/* Only little-endian machines unwind. */
static uint64_t next_fixed(struct cfi_cursor *in, unsigned int size)
{
	uint64_t value = 0;

	for (unsigned int i = 0; i < size; i++)
		value |= (uint64_t)next_byte(in) << 8 * i;
	return value;
}

static uint64_t next_number(struct cfi_cursor *in, bool is_signed)
{
	unsigned int bits = 0;
	uint64_t value = 0;
	uint8_t byte;

	do {
		byte = next_byte(in);
		value |= (uint64_t)(byte & 0x7f) << bits;
		bits += 7;
	} while (byte & 0x80 && bits < 64);
	return is_signed ? extend_sign(value, bits) : value;
}

static uintptr_t next_pointer(struct cfi_cursor *in, uint8_t encoding)
{
	static const uint8_t sizes[8] = { 8, 0, 2, 4, 8 };
	uintptr_t base = encoding & POINTER_RELATIVE ? in->at : 0;
	unsigned int size = sizes[encoding & 7];
	uint64_t value;

	if (!size)
		return base + next_number(in, encoding & POINTER_SIGNED);
	value = next_fixed(in, size);
	return base + (encoding & POINTER_SIGNED ?
			       extend_sign(value, 8 * size) :
			       value);
}

/* Goes to the record at @at, and returns its second word. */
static uint32_t open_record(struct cfi_cursor *in, uintptr_t at)
{
	uintptr_t left = in->object->start + in->object->size - at;
	uint64_t size;

	in->at = at;
	in->end =
		at + (left <= in->object->size ? min_t(uintptr_t, left, 4) : 0);
	size = next_fixed(in, 4) + 4;
	if (in->at <= in->end && size <= left)
		in->end = at + size;
	return next_fixed(in, 4);
}

/* Returns whether descriptions have a block of extra data. */
static bool read_common(struct cfi_machine *m, uintptr_t at)
{
	struct cfi_cursor *in = &m->in;
	char letters[8] = "";
	uint64_t extra;

	open_record(in, at);
	next_byte(in);
	for (size_t i = 0; i < sizeof(letters) - 1; i++) {
		letters[i] = next_byte(in);
		if (!letters[i])
			break;
	}
	m->code_factor = next_number(in, false);
	m->data_factor = next_number(in, true);
	m->return_register = next_byte(in);
	extra = *letters == 'z' ? next_number(in, false) : 0;
	m->common_code = in->at + extra;
	m->common_end = in->end;
	for (const char *letter = letters; *letter; letter++) {
		if (*letter == 'R')
			m->encoding = next_byte(in);
		else if (*letter == 'P')
			next_pointer(in, next_byte(in));
		else if (*letter == 'L')
			next_byte(in);
		else if (*letter == 'S')
			m->rule.is_signal_frame = true;
	}
	return *letters == 'z';
}

/* Leaves the cursor at the description's instructions. */
static bool open_description(struct cfi_machine *m, uintptr_t at)
{
	uint32_t back = open_record(&m->in, at);
	bool has_extra;
	uint64_t extra;

	if (!back)
		return false;
	has_extra = read_common(m, at + 4 - back);
	open_record(&m->in, at);
	m->location = next_pointer(&m->in, m->encoding);
	m->function_size = next_pointer(&m->in, m->encoding & 7);
	extra = has_extra ? next_number(&m->in, false) : 0;
	m->in.at += (uint32_t)extra;
	return m->in.at <= m->in.end && m->common_code <= m->common_end;
}

uintptr_t cfi_function(const struct loaded *object, uintptr_t description)
{
	struct cfi_machine m = { .in.object = object };

	return open_description(&m, description) && m.function_size ?
		       m.location :
		       0;
}

static enum cfi_base base_of(uint64_t number)
{
	if (number == DWARF_SP)
		return BASE_SP;
	return number == DWARF_FP ? BASE_FP : BASE_UNKNOWN;
}

static void set_register(struct cfi_machine *m, uint64_t number,
			 enum cfi_base base, int64_t offset)
{
	if (number == DWARF_FP) {
		m->rule.fp_base = base;
		m->rule.fp_offset = offset;
	} else if (number == m->return_register) {
		m->rule.return_base = base;
		m->rule.return_offset = offset;
	}
}

static void restore_register(struct cfi_machine *m, uint64_t number)
{
	if (number == DWARF_FP)
		set_register(m, number, m->initial.fp_base,
			     m->initial.fp_offset);
	else
		set_register(m, number, m->initial.return_base,
			     m->initial.return_offset);
}

/* Takes "register plus offset", which is then read from if @stored is to be. */
static enum cfi_base next_expression(struct cfi_cursor *in, int32_t *offset,
				     bool stored)
{
	uint32_t size = next_number(in, false);
	uintptr_t end = in->at + size;
	enum cfi_base base = base_of(next_byte(in) - OP_REGISTER_PLUS);

	*offset = next_number(in, true);
	if ((stored && next_byte(in) != OP_DEREFERENCE) || in->at != end)
		base = BASE_UNKNOWN;
	in->at = end;
	return base;
}

static void define_cfa(struct cfi_machine *m, uint8_t code)
{
	struct cfi_rule *rule = &m->rule;

	if (code == CFA_DEFINE || code == CFA_DEFINE_REGISTER)
		rule->cfa_base = base_of(next_number(&m->in, false));
	if (code == CFA_DEFINE || code == CFA_DEFINE_OFFSET)
		rule->cfa_offset = next_number(&m->in, false);
	rule->cfa_is_stored = code == CFA_DEFINE_EXPRESSION;
	if (rule->cfa_is_stored)
		rule->cfa_base =
			next_expression(&m->in, &rule->cfa_offset, true);
}

static void change_register(struct cfi_machine *m, uint8_t code,
			    uint64_t number)
{
	enum cfi_base base = BASE_UNKNOWN;
	int32_t offset = 0;

	if (code == CFA_RESTORE_EXTENDED) {
		restore_register(m, number);
		return;
	}
	if (code == CFA_OFFSET_EXTENDED || code == CFA_OFFSET_SIGNED) {
		base = BASE_CFA;
		offset = next_number(&m->in, code == CFA_OFFSET_SIGNED) *
			 m->data_factor;
	} else if (code == CFA_EXPRESSION) {
		base = next_expression(&m->in, &offset, false);
	} else if (code == CFA_SAME_VALUE) {
		base = BASE_UNCHANGED;
	} else if (code == CFA_REGISTER) {
		next_number(&m->in, false);
	}
	set_register(m, number, base, offset);
}

static void execute_one(struct cfi_machine *m)
{
	struct cfi_cursor *in = &m->in;
	uint8_t code = next_byte(in), operand = code & 0x3f;

	switch (code >= CFA_ADVANCE ? code - operand : code) {
	case CFA_ADVANCE:
		m->location += operand * m->code_factor;
		break;
	case CFA_ADVANCE_1 ... CFA_ADVANCE_4:
		m->location += next_fixed(in, 1 << (code - CFA_ADVANCE_1)) *
			       m->code_factor;
		break;
	case CFA_OFFSET:
		change_register(m, CFA_OFFSET_EXTENDED, operand);
		break;
	case CFA_RESTORE:
		restore_register(m, operand);
		break;
	case CFA_OFFSET_EXTENDED ... CFA_REGISTER:
	case CFA_EXPRESSION:
	case CFA_OFFSET_SIGNED:
		change_register(m, code, next_number(in, false));
		break;
	case CFA_DEFINE ... CFA_DEFINE_EXPRESSION:
		define_cfa(m, code);
		break;
	case CFA_REMEMBER:
		if (m->nr_remembered < MAX_REMEMBERED)
			m->remembered[m->nr_remembered++] = m->rule;
		else
			give_up(in);
		break;
	case CFA_RECALL:
		if (m->nr_remembered)
			m->rule = m->remembered[--m->nr_remembered];
		break;
	case CFA_ARGUMENTS_SIZE:
		next_number(in, false);
		break;
	case CFA_NOP:
	case CFA_TOGGLE_SIGNING:
		break;
	default:
		give_up(in);
	}
}

static bool execute_until(struct cfi_machine *m, uintptr_t address,
			  uintptr_t code, uintptr_t end)
{
	m->in.at = code;
	m->in.end = end;
	while (m->in.at < end && m->location <= address)
		execute_one(m);
	return m->in.at <= end;
}

struct cfi_rule cfi_find_rule(const struct loaded *object,
			      uintptr_t description, uintptr_t address)
{
	struct cfi_machine m = { .in.object = object,
				 .rule.fp_base = BASE_UNCHANGED };
	uintptr_t code, end;

	if (!description || !open_description(&m, description) ||
	    address - m.location >= m.function_size)
		return (struct cfi_rule){};
	code = m.in.at;
	end = m.in.end;
	if (!execute_until(&m, address, m.common_code, m.common_end))
		return (struct cfi_rule){};
	m.initial = m.rule;
	return execute_until(&m, address, code, end) ? m.rule :
						       (struct cfi_rule){};
}
