# The linker keeps one copy of each weak function. One that is not in an instruction set's own namespace could be this
# object's, and then crash a processor without that set.
execute_process(COMMAND ${NM} --defined-only ${OBJECT} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " W [^\n]+" weak "${symbols}")
list(FILTER weak EXCLUDE REGEX "[0-9]N_[A-Z0-9]+")
if(weak)
  message(FATAL_ERROR "shared inline code in ${OBJECT}: ${weak}")
endif()
