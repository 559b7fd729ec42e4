#include "report/console_grid.hpp"

#include "report/grid.hpp"
#include "report/wording.hpp"

namespace smoke::report {
namespace {

// In the order of clients::Outcome.
constexpr std::array<std::string_view, 4> outcome_marks{"+", "~", "D", "X"};
constexpr std::array outcome_colours{Colour::green, Colour::cyan, Colour::red, Colour::red};

constexpr size_t usual_columns = 80;
constexpr size_t widest_grid_name = 24;
constexpr size_t mark_width = 3;
constexpr size_t word_width = std::string_view("unusable?").size();
constexpr size_t tokens_width = 7;
constexpr size_t narrowest_tool = 14;
constexpr size_t rows_under_a_heading = 35;

std::string fitted(const std::string& text, size_t width) {
  return width_of(text) <= width ? text : excerpt(text, width - 1);
}

/// Lays out the table of servers and clients for the console.
class Grid {
 public:
  Grid(std::span<const ServerResult* const> rows, const Clients& columns, const ConsoleStyle& style)
      : rows_(rows), columns_(columns), style_(style) {
    for (const ServerResult* server : rows) names_ = std::clamp(width_of(title(*server)), names_, widest_grid_name);
    const size_t screen = style.columns == 0 ? usual_columns : style.columns;
    in_words_ = table_width() <= screen;
    tool_width_ = screen - std::min(screen, table_width() + 2);
  }

  std::string text() const {
    std::string text;
    for (size_t row = 0; row < rows_.size(); ++row)
      text += (row % rows_under_a_heading == 0 ? (row == 0 ? "" : "\n") + heading() : "") + line(*rows_[row]);
    return text + paint(legend(), Colour::dim, style_) + "\n\n";
  }

 private:
  size_t column_width(ClientKind client) const {
    return in_words_ ? std::max(word_width, clients::info_of(client).name.size()) + 2 : mark_width;
  }

  size_t table_width() const {
    size_t width = names_ + 2 + tokens_width;
    for (const ClientKind client : columns_) width += column_width(client);
    return width;
  }

  /// Over marks, the names step down, each with a line to its column.
  std::string heading() const {
    std::string steps;
    std::string cells;
    for (const ClientKind client : columns_) {
      const std::string_view name = clients::info_of(client).name;
      if (!in_words_) steps += fmt::format("{:{}}  {}{}\n", "", names_, paint(cells, Colour::dim, style_), name);
      cells += fmt::format("{:{}}", in_words_ ? name : "│", column_width(client));
    }
    return steps + fmt::format("{:{}}  {}{:>{}}{}\n", "server", names_,
                               in_words_ ? cells : paint(cells, Colour::dim, style_), "tokens", tokens_width,
                               tool_width_ < narrowest_tool ? "" : "  heaviest tool");
  }

  std::string cell(const clients::Verdict* verdict, size_t width) const {
    std::string text = in_words_ ? word_for(verdict) : "·";
    Colour colour = Colour::dim;
    if (verdict != nullptr) {
      if (!in_words_)
        text = fmt::format("{}{}", name_in(outcome_marks, verdict->outcome), verdict->only_reported ? "?" : "");
      colour = verdict->only_reported ? Colour::yellow : outcome_colours.at(static_cast<size_t>(verdict->outcome));
    }
    return paint(text, colour, style_).append(width - width_of(text), ' ');
  }

  std::string line(const ServerResult& server) const {
    std::string text = fmt::format("{:{}}  ", fitted(title(server), names_), names_);
    for (const ClientKind client : columns_) text += cell(verdict_in(server, client), column_width(client));
    text += fmt::format("{:>{}}", tokens_of(server), tokens_width);
    if (tool_width_ >= narrowest_tool) text += "  " + fitted(heaviest_of(server, 1), tool_width_);
    return text.substr(0, text.find_last_not_of(' ') + 1) + '\n';
  }

  std::string legend() const {
    std::string text;
    for (size_t index = 0; !in_words_ && index < outcome_marks.size(); ++index)
      text += fmt::format("{} {}   ", outcome_marks.at(index), clients::outcome_names.at(index));
    if (!in_words_) text += "· unknown\n";
    const bool any_reported = std::ranges::any_of(rows_, [](const ServerResult* server) {
      return std::ranges::any_of(server->clients, [](const auto& entry) { return entry.second.only_reported; });
    });
    if (any_reported) text.append(reported_legend) += '\n';
    return text.append(token_legend).append(style_.verbosity == Verbosity::verbose ? "" : " -v shows more.");
  }

  std::span<const ServerResult* const> rows_;
  const Clients& columns_;
  ConsoleStyle style_;
  size_t names_ = std::string_view("server").size();
  bool in_words_ = true;
  size_t tool_width_ = 0;
};

}  // namespace

std::string console_grid(std::span<const ServerResult* const> rows, const Clients& columns, const ConsoleStyle& style) {
  return rows.empty() || columns.empty() ? "" : Grid(rows, columns, style).text();
}

}  // namespace smoke::report
