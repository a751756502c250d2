#pragma once

// What a program that links trawl may use. docs/extending.md has examples.

#include "common/errors.hpp"
#include "common/model/builder.hpp"
#include "common/node/records.hpp"
#include "coordinator/cli/command_line.hpp"
#include "coordinator/export/exporters.hpp"
#include "coordinator/import/import.hpp"
#include "coordinator/run/launch.hpp"
#include "worker/filters/filter.hpp"
#include "worker/search/order.hpp"
