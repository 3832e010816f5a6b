package peer;

import java.util.Properties;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.state.Stores;

/**
 * Rates topic T into T.rated and T.skills with Kafka Streams, exactly once.
 *
 * <p>Arguments: BROKERS TOPIC STATE_FOLDER COMMIT_INTERVAL_MS PLAYERS
 */
public final class Main {
  static final String STORE = "players";
  static final String RATED = "rated";
  static final String SKILLS = "skills";

  public static void main(String[] arguments) {
    String topic = arguments[1];
    // The LRU store is the in-memory store that hashes; the plain one is a tree, and slower. This
    // one has room for every player, so it never evicts.
    int capacity = 2 * Integer.parseInt(arguments[4]);
    var store =
        Stores.keyValueStoreBuilder(
            Stores.lruMap(STORE, capacity), Serdes.ByteArray(), Serdes.ByteArray());
    Topology topology =
        new Topology()
            .addSource("matches", topic)
            .addProcessor("rate", Rater::new, "matches")
            .addStateStore(store, "rate")
            .addSink(RATED, topic + ".rated", "rate")
            .addSink(SKILLS, topic + ".skills", "rate");

    Properties settings = new Properties();
    settings.put(StreamsConfig.APPLICATION_ID_CONFIG, topic + "-peer");
    settings.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, arguments[0]);
    settings.put(StreamsConfig.STATE_DIR_CONFIG, arguments[2]);
    settings.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, arguments[3]);
    settings.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
    settings.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.ByteArraySerde.class);
    settings.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.ByteArraySerde.class);
    settings.put(StreamsConfig.producerPrefix(ProducerConfig.BATCH_SIZE_CONFIG), 512 << 10);
    settings.put(StreamsConfig.producerPrefix(ProducerConfig.BUFFER_MEMORY_CONFIG), 128L << 20);
    settings.put(StreamsConfig.producerPrefix(ProducerConfig.SEND_BUFFER_CONFIG), -1);
    // Back-to-back transactions often meet the previous one still closing, and retry.
    settings.put(StreamsConfig.producerPrefix(ProducerConfig.RETRY_BACKOFF_MS_CONFIG), 2);
    settings.put(StreamsConfig.consumerPrefix(ConsumerConfig.RECEIVE_BUFFER_CONFIG), -1);
    // An idle poll would otherwise hold back a commit that is due.
    settings.put(StreamsConfig.POLL_MS_CONFIG, Math.min(100, Long.parseLong(arguments[3])));

    new KafkaStreams(topology, settings).start();
  }
}
