import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A Sphinx bot. To make it stronger, improve {@code score}.
 *
 * <p>It looks under the guards, fetches their cards and walks to the gate. Debug with System.err.
 */
public class Bot {
    static final List<String> SLOTS = List.of("g1", "g2", "g3", "e1", "e2", "e3");

    static class Board {
        final int gate;
        final List<Integer> mummies = new ArrayList<>();
        final Map<String, Integer> lastCard = new HashMap<>(); // each colour's card nearest the gate
        final Map<Integer, Integer> doors = new HashMap<>();

        Board(Map<String, String> keys) {
            gate = Integer.parseInt(keys.get("gate"));
            for (String square : items(keys.get("mummies"), ",")) mummies.add(Integer.parseInt(square));
            for (String card : items(keys.get("cards"), ",")) { // listed from the start inward
                lastCard.put(card.split(":")[1], Integer.parseInt(card.split(":")[0]));
            }
            for (String door : items(keys.get("doors"), ",")) {
                int one = Integer.parseInt(door.split(":")[0]), other = Integer.parseInt(door.split(":")[1]);
                doors.put(one, other);
                doors.put(other, one);
            }
        }
    }

    static class View {
        final int square, to;
        final List<String> hand, known, guards; // known: the colour under each of SLOTS, or "?"

        View(Map<String, String> keys) {
            int me = Integer.parseInt(keys.get("seat")) - 1;
            square = Integer.parseInt(keys.get("at").split(",")[me]);
            to = keys.get("to").equals("-") ? square : Integer.parseInt(keys.get("to"));
            hand = items(keys.get("hands").split(",")[me], "\\+");
            known = items(keys.get("known"), ",");
            guards = known.subList(0, 3);
        }
    }

    /** How good is this action? The legal action with the highest score is played. */
    static int score(String action, Board board, View view) {
        String[] parts = action.split(":");
        switch (parts[0]) {
            case "move":
                int target = goal(board, view), end = view.square + Integer.parseInt(parts[1]);
                boolean reaches = (view.square < target && target <= end)
                        || (end <= target && target < view.square);
                return (reaches ? 100 : 0) - Math.abs(target - board.doors.getOrDefault(end, end));
            case "enter":
                return goal(board, view) == board.gate ? 1000 : -2000;
            case "take": // any other card would go back to the supply on the way to the gate
                return view.square == board.lastCard.get(parts[1]) && view.to >= view.square ? 1 : -1;
            case "steal":
                return view.guards.contains(parts[1]) ? 2 : 1;
            case "peek":
                if (!view.known.get(SLOTS.indexOf(parts[1])).equals("?")) return -1;
                return parts[1].startsWith("g") ? 2 : 1;
            case "guess":
                int matches = 0;
                for (int guard = 0; guard < 3; guard++) {
                    if (parts[guard + 1].equals(view.guards.get(guard))) matches++;
                }
                return matches;
            case "swap": // last of all, and any swap will do
            case "pass":
                return -1000;
            default:
                return 0;
        }
    }

    /** The square to head for: a mummy hand, then each missing card, then the gate. */
    static int goal(Board board, View view) {
        if (view.guards.contains("?") && !board.mummies.isEmpty()) {
            return Collections.min(board.mummies, Comparator.comparing(mummy -> Math.abs(mummy - view.square)));
        }
        int target = board.gate;
        for (String colour : view.guards) {
            if (colour.equals("?") || view.hand.contains(colour)) continue;
            target = Math.min(target, board.lastCard.get(colour));
        }
        return target;
    }

    static String choose(List<String> legal, Board board, View view) {
        return Collections.max(legal, Comparator.comparing(action -> score(action, board, view)));
    }

    static List<String> items(String value, String separator) {
        return value.equals("-") ? List.of() : List.of(value.split(separator));
    }

    public static void main(String[] args) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        Board board = null;
        View view = null;
        for (String line; (line = input.readLine()) != null; ) {
            List<String> words = List.of(line.split(" "));
            Map<String, String> keys = new HashMap<>();
            for (int i = 1; i + 1 < words.size(); i += 2) keys.put(words.get(i), words.get(i + 1));
            switch (words.get(0)) {
                case "sphinx": System.out.println("sphinxok"); break;
                case "isready": System.out.println("readyok"); break;
                case "board": board = new Board(keys); break;
                case "view": view = new View(keys); break;
                case "go":
                    List<String> legal = words.subList(words.indexOf("legal") + 1, words.size());
                    System.out.println("bestmove " + choose(legal, board, view));
                    break;
                case "quit": return;
                default: break;
            }
            System.out.flush();
        }
    }
}
