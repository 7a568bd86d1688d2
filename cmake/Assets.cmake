# embed_assets(<variable> <name>...) generates the sources of the table that base/assets.h reads,
# and puts their paths in <variable>. A name is a path below the source directory, or NAME=PATH for
# a file that the build makes.
function(embed_assets variable)
    set(blobs "")
    set(declarations "")
    set(rows "")
    set(paths "")
    foreach(name IN LISTS ARGN)
        set(path "${PROJECT_SOURCE_DIR}/${name}")
        if(name MATCHES "^([^=]+)=(.+)$")
            set(name "${CMAKE_MATCH_1}")
            set(path "${CMAKE_MATCH_2}")
        endif()
        string(MAKE_C_IDENTIFIER "asset_${name}" symbol)
        string(APPEND blobs ".globl ${symbol}, ${symbol}_end\n"
            "${symbol}: .incbin \"${path}\"\n${symbol}_end: .byte 0\n")
        string(APPEND declarations "extern const char ${symbol}[], ${symbol}_end[];\n")
        string(APPEND rows "    {\"${name}\", ${symbol}, ${symbol}_end},\n")
        list(APPEND paths "${path}")
    endforeach()

    set(blob_file "${PROJECT_BINARY_DIR}/asset_blobs.s")
    set(table_file "${PROJECT_BINARY_DIR}/asset_table.c")
    file(CONFIGURE OUTPUT "${blob_file}"
        CONTENT ".section .note.GNU-stack,\"\",%progbits\n.section .rodata\n${blobs}")
    file(CONFIGURE OUTPUT "${table_file}" CONTENT
        "#include \"base/assets.h\"\n${declarations}const Asset assets[] = {\n${rows}    {0},\n};\n")
    set_source_files_properties("${blob_file}" PROPERTIES OBJECT_DEPENDS "${paths}")
    set(${variable} "${blob_file}" "${table_file}" PARENT_SCOPE)
endfunction()
