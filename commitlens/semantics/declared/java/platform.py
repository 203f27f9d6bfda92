"""What is known of the types that come with Java."""

import re
from dataclasses import replace
from functools import cache

from commitlens.semantics.declared.declarations import Declaration
from commitlens.semantics.declared.java.reader import read

#: Types whose every member that a subtype may declare again is listed.
_SMALL_TYPES = """
class Object {
  public String toString() {} public int hashCode() {} public boolean equals(Object other) {}
  protected void finalize() throws Throwable {}
  protected Object clone() throws CloneNotSupportedException {}
}
public class Enum implements Serializable {}
public interface Serializable {}
public interface Cloneable {}
public interface RandomAccess {}
public interface EventListener {}
public interface Runnable { void run(); }
public interface AutoCloseable { void close() throws Exception; }
public interface Closeable extends AutoCloseable { void close() throws java.io.IOException; }
public interface Flushable { void flush() throws java.io.IOException; }
public interface Comparable<T> { int compareTo(T other); }
public interface Iterable<T> {
  java.util.Iterator<T> iterator();
  default java.util.Spliterator<T> spliterator() {}
  default void forEach(java.util.function.Consumer<? super T> action) {}
}
public interface Iterator<T> {
  boolean hasNext(); T next(); default void remove() {}
  default void forEachRemaining(java.util.function.Consumer<? super T> action) {}
}
public class Throwable implements Serializable {
  public String getMessage() {} public String getLocalizedMessage() {}
  public Throwable getCause() {} public Throwable initCause(Throwable cause) {}
  public Throwable fillInStackTrace() {} public StackTraceElement[] getStackTrace() {}
  public void setStackTrace(StackTraceElement[] trace) {} public void printStackTrace() {}
  public void printStackTrace(java.io.PrintStream to) {}
  public void printStackTrace(java.io.PrintWriter to) {}
}
"""
_EXCEPTIONS = {
    "Throwable": "Exception Error",
    "Error": "AssertionError OutOfMemoryError StackOverflowError",
    "Exception": "RuntimeException IOException InterruptedException CloneNotSupportedException"
    " ReflectiveOperationException GeneralSecurityException TimeoutException ExecutionException",
    "RuntimeException": "IllegalArgumentException IllegalStateException NullPointerException"
    " UnsupportedOperationException IndexOutOfBoundsException ClassCastException SecurityException"
    " ArithmeticException NoSuchElementException ConcurrentModificationException"
    " UncheckedIOException",
    "IllegalArgumentException": "NumberFormatException",
    "IndexOutOfBoundsException": "ArrayIndexOutOfBoundsException StringIndexOutOfBoundsException",
    "IOException": "FileNotFoundException EOFException UnsupportedEncodingException"
    " MalformedURLException UnknownHostException SocketException",
    "ReflectiveOperationException": "ClassNotFoundException NoSuchMethodException"
    " NoSuchFieldException IllegalAccessException InstantiationException",
}
#: Types that share their simple name with a more common one.
NAMESAKES = ("java.sql.Date", "java.sql.Array", "java.awt.List")
#: Checked exceptions that have members of their own.
CHECKED = ("SQLException", "ParseException", "URISyntaxException", "InvocationTargetException")
#: Of the small types above, those that larger types implement.
_IMPLEMENTERS = {
    "Closeable": r"\w*(?:InputStream|OutputStream|Reader|Writer|Channel|Socket)|PrintStream",
    "Flushable": r"\w*(?:OutputStream|Writer)|PrintStream",
    "Serializable": r"(?:Array|Linked)List|(?:Linked)?Hash(?:Map|Set)|Tree(?:Map|Set)|ArrayDeque"
    r"|Number|Date|Properties|Hashtable|Vector|EventObject|Random|File|Format|\w+Exception",
    "Cloneable": r"(?:Array|Linked)List|(?:Linked)?Hash(?:Map|Set)|Tree(?:Map|Set)|ArrayDeque"
    r"|Date|Properties|Hashtable|Vector|Format",
    "Iterable": r"\w*(?:Collection|List|Set|Queue|Deque)|Vector|Stack",
    "Runnable": r"Thread|TimerTask|FutureTask",
}


def short(name: str) -> str:
    """Return a platform type's name without its package, which a wildcard import does not tell."""
    if name in NAMESAKES:
        return name
    return re.sub(r"^java\.(?:[a-z]\w*\.)+", "", name)


def small_supertypes(name: str) -> list[str]:
    """Return the small types that a platform type of this name implements."""
    return [base for base, names in _IMPLEMENTERS.items() if re.fullmatch(names, name)]


def small_type(name: str, path: str) -> Declaration | None:
    """Return a small platform type as if the file at `path`, which uses it, declared it."""
    if (own := _small_types().get(name)) is None:
        return None
    members = [replace(each, path=path, line=0) for each in own.members if each.kind == "method"]
    return replace(own, path=path, line=0, members=members)


@cache
def _small_types() -> dict[str, Declaration]:
    source = _SMALL_TYPES + "".join(
        f"public class {name} extends {base} {{}}"
        for base, names in _EXCEPTIONS.items()
        for name in names.split()
    )
    types = {own.name: own for own in read(source.encode(), "")}
    clone = next(own for own in types["Object"].members if own.name == "clone")
    clone.doubt = "only a subclass could use the inherited one"
    return types
