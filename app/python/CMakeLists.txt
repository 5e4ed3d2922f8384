find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT} GLOBAL)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

photopeak_sources(sources module)
nanobind_add_module(photopeak_python STABLE_ABI NB_SUPPRESS_WARNINGS ${sources})
get_target_property(nanobind_library photopeak_python LINK_LIBRARIES)
list(FILTER nanobind_library INCLUDE REGEX ^nanobind)
target_compile_options(${nanobind_library} PRIVATE -w)  # Its warnings are not ours to mend.
target_link_libraries(photopeak_python PRIVATE photopeak_job)
# The CUDA runtime inside must not be confused with the one that PyTorch loads.
target_link_options(photopeak_python PRIVATE LINKER:--exclude-libs,ALL)

# PYTHONPATH=build/python finds the package, whose Python files are links to these.
set(package ${PROJECT_BINARY_DIR}/python/photopeak)
set_target_properties(photopeak_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS photopeak/*.py photopeak/*.pyi photopeak/py.typed)
foreach(file IN LISTS files)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()
