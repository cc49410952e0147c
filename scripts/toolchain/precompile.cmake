# SPDX-License-Identifier: GPL-2.0 OR MIT
# Precompiled headers for LLVM 19, most of whose build goes on parsing the same
# headers again. The lists hold for that version alone.

function(list_libraries directory result)
  get_directory_property(targets DIRECTORY "${directory}" BUILDSYSTEM_TARGETS)
  get_directory_property(children DIRECTORY "${directory}" SUBDIRECTORIES)
  foreach(child ${children})
    list_libraries("${child}" more)
    list(APPEND targets ${more})
  endforeach()
  set(${result} ${targets} PARENT_SCOPE)
endfunction()

# precompile(NAME PATTERN HEADER...): for the libraries that match PATTERN and
# have no precompiled header yet.
function(precompile name pattern)
  set(carrier precompiled-${name})
  file(CONFIGURE OUTPUT ${carrier}.cpp CONTENT "")
  add_library(${carrier} OBJECT EXCLUDE_FROM_ALL "${CMAKE_BINARY_DIR}/${carrier}.cpp")
  llvm_update_compile_flags(${carrier})
  target_include_directories(${carrier} PRIVATE "${LLVM_EXTERNAL_CLANG_SOURCE_DIR}"
    "${LLVM_EXTERNAL_CLANG_SOURCE_DIR}/include" "${CMAKE_BINARY_DIR}/tools/clang/include")
  add_dependencies(${carrier} intrinsics_gen omp_gen vt_gen clang-tablegen-targets)
  foreach(header ${ARGN})
    target_precompile_headers(${carrier} PRIVATE
      "$<$<COMPILE_LANGUAGE:CXX>:<${header}$<ANGLE-R>>")
  endforeach()

  list_libraries("${CMAKE_SOURCE_DIR}" libraries)
  list(FILTER libraries INCLUDE REGEX "^(${pattern})$")
  foreach(library ${libraries})
    get_target_property(type ${library} TYPE)
    get_target_property(taken ${library} PRECOMPILE_HEADERS_REUSE_FROM)
    if(type MATCHES "^(STATIC|OBJECT)_LIBRARY$" AND NOT taken)
      target_precompile_headers(${library} REUSE_FROM ${carrier})
    endif()
  endforeach()
endfunction()

# headers(LIST DIRECTORY NAME...): appends DIRECTORY/NAME.h for each NAME.
macro(headers list directory)
  foreach(name ${ARGN})
    list(APPEND ${list} ${directory}/${name}.h)
  endforeach()
endmacro()

# without_precompiled(LIBRARY FILE...)
function(without_precompiled library)
  get_target_property(directory ${library} SOURCE_DIR)
  list(TRANSFORM ARGN PREPEND "${directory}/")
  set_source_files_properties(${ARGN} TARGET_DIRECTORY ${library}
    PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
endfunction()

function(precompile_llvm)
  set(support algorithm atomic chrono deque functional list map memory mutex optional
    queue set sstream string unordered_map unordered_set variant vector)
  headers(support llvm/ADT APFloat APSInt BitVector DenseMap DenseSet MapVector
    STLExtras SetVector SmallPtrSet SmallSet SmallString StringExtras StringMap
    StringSet StringSwitch Twine)
  headers(support llvm/Support CommandLine Debug Endian Error FileSystem Format
    FormatVariadic MemoryBuffer Path raw_ostream)
  headers(support llvm/TargetParser Triple)

  set(ir ${support})
  headers(ir llvm/ADT Statistic)
  headers(ir llvm/IR Constants DataLayout DebugInfoMetadata DiagnosticInfo Dominators
    Function IRBuilder Instructions IntrinsicInst Module PassManager)

  set(passes ${ir})
  headers(passes llvm/Analysis AliasAnalysis AssumptionCache LoopInfo
    OptimizationRemarkEmitter ScalarEvolution TargetLibraryInfo TargetTransformInfo
    ValueTracking)

  set(machine ${ir})
  headers(machine llvm/CodeGen MachineFrameInfo MachineFunction MachineFunctionPass
    MachineInstrBuilder MachineModuleInfo MachineRegisterInfo Passes SelectionDAG
    TargetInstrInfo TargetLowering TargetRegisterInfo TargetSubtargetInfo)
  headers(machine llvm/Target TargetMachine)

  set(object ${support})
  headers(object llvm/Object Archive COFF ELFObjectFile ObjectFile)

  set(driver ${support})
  headers(driver clang/Driver Compilation Driver DriverDiagnostic Options ToolChain)
  headers(driver llvm/Support VirtualFileSystem)

  set(basic ${support})
  headers(basic clang/Basic Diagnostic SourceManager TargetInfo)

  set(ast ${basic})
  headers(ast clang/AST ASTContext Attr DeclCXX DeclObjC DeclTemplate ExprCXX ExprObjC
    StmtVisitor TypeLoc)
  headers(ast clang/Lex Preprocessor)

  set(sema ${ast})
  headers(sema clang/Sema Initialization Lookup ScopeInfo Sema SemaInternal)

  set(codegen ${ast})
  headers(codegen lib/CodeGen CodeGenFunction CodeGenModule)

  precompile(codegen "obj.clangCodeGen" ${codegen})
  precompile(sema "obj.clang(Sema|Parse|Serialization)" ${sema})
  precompile(ast "obj.clang(AST.*|Analysis|Edit|ExtractAPI|Frontend|Index|.*Frontend)"
    ${ast})
  precompile(driver "obj.clangDriver" ${driver})
  precompile(basic "obj.clang(Basic|Lex|APINotes|Format|Rewrite|Tooling.*)" ${basic})
  precompile(machine "LLVM(.*CodeGen|SelectionDAG|GlobalISel|AsmPrinter|MIRParser)"
    ${machine})
  precompile(passes "LLVM(Analysis|.*Opts|.*InstCombine|TransformUtils|ipo|Vectorize|\
Instrumentation|Coroutines|Passes|LTO|FrontendOpenMP)" ${passes})
  precompile(ir "LLVM(Core|Bit(Reader|Writer)|Linker|IR.*|Target|AsmParser)" ${ir})
  precompile(object "LLVM(Object|DebugInfoDWARF)|lld(ELF|COFF|MachO|Wasm)" ${object})
  precompile(support "LLVM(Support|MC.*|DebugInfo.*|.*Desc|.*AsmParser|ProfileData|\
Coverage|Remarks|TextAPI.*|TargetParser|Symbolize|BinaryFormat|Option)|lldCommon"
    ${support})

  get_target_property(c_files LLVMSupport SOURCES)
  list(FILTER c_files INCLUDE REGEX "\\.c$")
  without_precompiled(LLVMSupport ${c_files})
  # With those headers, LoopInfo and CommentColor would be ambiguous.
  without_precompiled(obj.clangCodeGen CGLoopInfo.cpp)
  without_precompiled(obj.clangFrontend TextDiagnostic.cpp)
endfunction()
