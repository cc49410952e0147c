// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Optimises the bitcode on standard input, and writes it to standard output. */
#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>
#include <llvm-c/Transforms/PassBuilder.h>

int main()
{
	LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
	LLVMMemoryBufferRef input;
	LLVMModuleRef module;
	char *message;

	if (LLVMCreateMemoryBufferWithSTDIN(&input, &message) ||
	    LLVMParseBitcode2(input, &module) ||
	    LLVMRunPasses(module, "default<O2>", nullptr, options))
		return 1;
	return LLVMWriteBitcodeToFD(module, 1, false, false);
}
