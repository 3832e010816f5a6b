package peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import tools.jackson.core.io.JsonStringEncoder;
import tools.jackson.core.io.NumberOutput;

/** Builds a record in a reused buffer, which is quicker than a JsonGenerator for a fixed shape. */
final class JsonBuffer {
  private final StringBuilder text = new StringBuilder();

  /** The shortest text that reads back the same, by Jackson's fast writer. */
  static String number(double value) {
    return NumberOutput.toString(value, true);
  }

  JsonBuffer raw(String json) {
    text.append(json);
    return this;
  }

  JsonBuffer integer(long value) {
    text.append(value);
    return this;
  }

  JsonBuffer string(String value) {
    text.append('"');
    JsonStringEncoder.getInstance().quoteAsString(value, text);
    text.append('"');
    return this;
  }

  byte[] take() {
    byte[] bytes = text.toString().getBytes(UTF_8);
    text.setLength(0);
    return bytes;
  }
}
