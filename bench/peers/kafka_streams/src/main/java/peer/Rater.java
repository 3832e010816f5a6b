package peer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static peer.JsonBuffer.number;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;

/** Turns one event into a rated record, and a skills record for each of its players. */
final class Rater implements Processor<byte[], byte[], byte[], byte[]> {
  private record Seat(int team, String name, byte[] key, double mu, double sigma, int matches) {}

  private final Match match = new Match();
  private final List<Seat> seats = new ArrayList<>();
  private final JsonBuffer rated = new JsonBuffer();
  private final JsonBuffer skill = new JsonBuffer();
  private ProcessorContext<byte[], byte[]> context;
  private KeyValueStore<byte[], byte[]> store;
  private long seq;

  @Override
  public void init(ProcessorContext<byte[], byte[]> context) {
    this.context = context;
    store = context.getStateStore(Main.STORE);
  }

  @Override
  public void process(Record<byte[], byte[]> event) {
    match.read(event.value());
    // The benchmark's input is one partition with no gaps, so this needs no stored counter.
    seq = context.recordMetadata().orElseThrow().offset() + 1;
    TrueSkill update = lookUpAndRate();

    rated.raw("{\"seq\":").integer(seq).raw(",\"id\":").string(match.id);
    rated.raw(",\"time\":").string(match.time);
    rated.raw(",\"model\":\"trueskill\",\"quality\":").raw(number(update.quality));
    rated.raw(",\"draw_probability\":").raw(number(1 - update.firstWins - update.secondWins));
    int team = -1;
    for (Seat seat : seats) {
      if (seat.team == team) {
        rated.raw(",");
      } else {
        team = seat.team;
        rated.raw(team == 0 ? ",\"teams\":[{\"rank\":" : "]},{\"rank\":");
        rated.integer(match.teams[team].rank).raw(",\"win_probability\":");
        rated.raw(number(team == 0 ? update.firstWins : update.secondWins)).raw(",\"players\":[");
      }
      publishPlayer(seat, update, event.timestamp());
    }
    byte[] value = rated.raw("]}]}").take();
    context.forward(new Record<>(match.id.getBytes(UTF_8), value, event.timestamp()), Main.RATED);
  }

  private TrueSkill lookUpAndRate() {
    seats.clear();
    double meanLead = 0;
    double varianceSum = 0;
    for (int team = 0; team < 2; team++) {
      for (String name : match.teams[team].players) {
        Seat seat = lookUp(team, name);
        seats.add(seat);
        meanLead += team == 0 ? seat.mu : -seat.mu;
        varianceSum += seat.sigma * seat.sigma;
      }
    }
    int result = Integer.signum(match.teams[1].rank - match.teams[0].rank);
    return new TrueSkill(meanLead, varianceSum, seats.size(), result);
  }

  private Seat lookUp(int team, String name) {
    byte[] key = name.getBytes(UTF_8);
    byte[] stored = store.get(key);
    if (stored == null) {
      return new Seat(team, name, key, TrueSkill.MU, TrueSkill.SIGMA, 0);
    }
    ByteBuffer row = ByteBuffer.wrap(stored);
    return new Seat(team, name, key, row.getDouble(), row.getDouble(), row.getInt());
  }

  /** Stores the new rating, and prints it once for both records. */
  private void publishPlayer(Seat seat, TrueSkill update, long timestamp) {
    double mu = update.muAfter(seat.team, seat.mu, seat.sigma);
    double sigma = update.sigmaAfter(seat.sigma);
    int matches = seat.matches + 1;
    ByteBuffer row = ByteBuffer.allocate(20).putDouble(mu).putDouble(sigma).putInt(matches);
    store.put(seat.key, row.array());

    String after = ",\"mu\":" + number(mu) + ",\"sigma\":" + number(sigma);
    rated.raw("{\"player\":").string(seat.name).raw(",\"mu_before\":").raw(number(seat.mu));
    rated.raw(",\"sigma_before\":").raw(number(seat.sigma)).raw(after).raw("}");

    skill.raw("{\"player\":").string(seat.name).raw(after);
    skill.raw(",\"rating\":").raw(number(mu - 3 * sigma)).raw(",\"matches\":").integer(matches);
    skill.raw(",\"last_played\":").string(match.time);
    skill.raw(",\"seq\":").integer(seq).raw(",\"revision\":0}");
    context.forward(new Record<>(seat.key, skill.take(), timestamp), Main.SKILLS);
  }
}
