#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "coordinator/import/statechart/data.hpp"

namespace trawl::statechart {

/// Values for parameters, by the names of their data.
using Payload = std::map<std::string, ExprId>;

/// The messages that wait for one chart, oldest first, with the parameters that the chart reads.
class Queue {
 public:
  /// With the role `scratch`, it lasts for one step. `parameters` names the data that each message fills.
  Queue(Emitter& out, Data& data, std::size_t chart, const std::string& name, Role role,
        const std::map<Message, std::set<std::string>>& parameters);

  [[nodiscard]] const std::string& name() const { return name_; }
  ExprId length();
  StmtId push(const Message& message, const Payload& payload);
  /// Puts the parameters of the message at `place` in hand, and runs `handle` for it.
  StmtId read(ExprId place, const std::function<StmtId(const Message&)>& handle);
  StmtId erase(ExprId place);

 private:
  StmtId shift(ExprId place, std::uint32_t from, std::uint32_t to);

  Emitter& out_;
  std::string name_;
  std::uint32_t most_ = 0;
  std::uint32_t room_ = 0;
  VarId length_ = none<VarId>;
  VarId messages_ = none<VarId>;
  std::map<Message, std::int64_t> codes_;
  struct Column {
    VarId cells;
    VarId in_hand;
  };
  std::map<std::string, Column> columns_;
};

}  // namespace trawl::statechart
