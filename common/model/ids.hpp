#pragma once

#include <cstdint>

#include "common/table.hpp"

namespace trawl {

enum class VarId : std::uint32_t {};
enum class EnumId : std::uint32_t {};
enum class ExprId : std::uint32_t {};
enum class StmtId : std::uint32_t {};
enum class RoutineId : std::uint32_t {};
enum class MachineId : std::uint32_t {};
enum class TransitionId : std::uint32_t {};
enum class SiteId : std::uint32_t {};
enum class EventId : std::uint32_t {};
enum class LinkId : std::uint32_t {};
enum class FormulaId : std::uint32_t {};
enum class PredicateId : std::uint32_t {};

}  // namespace trawl
