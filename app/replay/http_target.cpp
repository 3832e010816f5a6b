#include "app/replay/http_target.h"

#include <simdjson.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "app/http/client.h"
#include "app/http/url.h"

namespace teamskill {
namespace {

// Well within what the service takes in one request.
constexpr std::size_t request_events_max = 10'000;

class HttpTarget final : public ReplayTarget {
 public:
  HttpTarget(HttpClient client, std::string path, ReplayLedger& ledger)
      : client_(std::move(client)), path_(std::move(path)), ledger_(ledger) {}

  Status send(std::span<const ReplayParcel> parcels) override {
    while (!parcels.empty()) {
      const std::size_t count = std::min(parcels.size(), request_events_max);
      TEAMSKILL_TRY(post(parcels.first(count)));
      parcels = parcels.subspan(count);
    }
    return {};
  }

  Status drain() override { return {}; }

 private:
  Status post(std::span<const ReplayParcel> parcels) {
    body_.clear();
    for (const ReplayParcel& parcel : parcels) {
      const auto start = static_cast<std::ptrdiff_t>(body_.size());
      body_ += parcel.bytes;
      // An element of a JSON array may span lines, but only between its tokens.
      if (parcel.bytes.contains('\n')) {
        std::replace(body_.begin() + start, body_.end(), '\n', ' ');
      }
      body_ += '\n';
    }
    const Result<HttpReply> reply = client_.post(path_, "application/x-ndjson", body_);
    const ReplayClock::time_point now = ReplayClock::now();
    TEAMSKILL_TRY(reply);
    if (!reply->ok()) return Error{reply->problem()};
    TEAMSKILL_TRY(read_answers(reply->body, parcels));
    ledger_.answered(answers_, now);
    ledger_.delivered(now);
    return {};
  }

  Status read_answers(const std::string& body, std::span<const ReplayParcel> parcels) {
    const auto unexpected = [] { return Error{"the service's reply lacks a result for an event"}; };
    simdjson::dom::array results;
    if (parser_.parse(body)["results"].get(results) != simdjson::SUCCESS ||
        results.size() != parcels.size()) {
      return unexpected();
    }
    answers_.clear();
    auto parcel = parcels.begin();
    for (const simdjson::dom::element result : results) {
      std::string_view word;
      if (result["result"].get(word) != simdjson::SUCCESS) return unexpected();
      if (word == "rated") {
        answers_.push_back({ReplayAnswer::Kind::rated, parcel->id});
      } else if (!parcel->duplicate) {
        answers_.push_back(
            {word == "duplicate" ? ReplayAnswer::Kind::duplicate : ReplayAnswer::Kind::rejected,
             parcel->id});
      }
      ++parcel;
    }
    return {};
  }

  HttpClient client_;
  std::string path_;
  ReplayLedger& ledger_;
  std::string body_;
  simdjson::dom::parser parser_;
  std::vector<ReplayAnswer> answers_;
};

}  // namespace

Result<std::unique_ptr<ReplayTarget>> open_http_target(std::string_view url, std::string_view pool,
                                                       ReplayLedger& ledger) {
  Result<HttpClient> client = HttpClient::open(url);
  TEAMSKILL_TRY(client);
  return std::unique_ptr<ReplayTarget>(
      std::make_unique<HttpTarget>(std::move(*client), pool_target(pool, "/matches"), ledger));
}

}  // namespace teamskill
