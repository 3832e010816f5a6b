package peer;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** A two-team event as `teamskill generate` writes it. One instance is reused for every record. */
final class Match {
  static final class Team {
    final List<String> players = new ArrayList<>();
    int rank;
  }

  private static final JsonFactory JSON = new JsonFactory();

  final Team[] teams = {new Team(), new Team()};
  String id;
  String time;

  void read(byte[] event) {
    try (JsonParser parser = JSON.createParser(event)) {
      parser.nextToken();
      for (String field; (field = parser.nextFieldName()) != null; ) {
        parser.nextToken();
        switch (field) {
          case "id" -> id = parser.getText();
          case "time" -> time = parser.getText();
          case "teams" -> {
            for (int team = 0; parser.nextToken() != JsonToken.END_ARRAY; team++) {
              readTeam(parser, teams[team]);
            }
          }
          default -> parser.skipChildren();
        }
      }
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  private static void readTeam(JsonParser parser, Team team) throws IOException {
    team.players.clear();
    for (String field; (field = parser.nextFieldName()) != null; ) {
      parser.nextToken();
      switch (field) {
        case "rank" -> team.rank = parser.getIntValue();
        case "players" -> {
          for (String name; (name = parser.nextTextValue()) != null; ) {
            team.players.add(name);
          }
        }
        default -> parser.skipChildren();
      }
    }
  }
}
