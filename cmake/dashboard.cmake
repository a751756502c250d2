# libevent serves the dashboard. Both of its parts are shared libraries: they use each other's internals, so a static
# copy of one breaks when the system updates the other.
find_path(EVENT_HEADERS event2/http.h REQUIRED)
include_directories(SYSTEM ${EVENT_HEADERS})
find_library(EVENT_EXTRA_LIBRARY event_extra REQUIRED)
find_library(EVENT_CORE_LIBRARY event_core REQUIRED)
target_link_libraries(trawl_coordinator PRIVATE ${EVENT_EXTRA_LIBRARY} ${EVENT_CORE_LIBRARY})

# The page's files become rows of a table in coordinator/dashboard/assets.cpp.
set(page ${PROJECT_SOURCE_DIR}/coordinator/dashboard/page)
file(GLOB page_files CONFIGURE_DEPENDS ${page}/*.html ${page}/*.css ${page}/*.js)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_files})
set(page_rows "")
foreach(path ${page_files})
  file(READ ${path} text)
  cmake_path(GET path FILENAME name)
  string(APPEND page_rows "{\"${name}\", R\"asset(${text})asset\"},\n")
endforeach()
file(CONFIGURE OUTPUT ${generated}/dashboard_page.inc CONTENT "@page_rows@" @ONLY)
