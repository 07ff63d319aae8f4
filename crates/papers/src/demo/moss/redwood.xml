<?xml version="1.0" encoding="UTF-8"?>
<!-- Invented for goldtrace's demo. It describes no real trial. -->
<article article-type="research-article"><front><article-meta>
<article-id pub-id-type="pmid">991000017</article-id><article-id pub-id-type="doi">10.5555/invented.redwood</article-id>
<title-group><article-title>Does a month of moss calm restless sailors? (an invented study)</article-title></title-group>
<permissions><license><license-p>MIT OR Apache-2.0</license-p></license></permissions>
<abstract><p>We tried moss baths in sailors with restlessness.</p></abstract></article-meta></front><body>
<sec><title>Methods</title><p>Adults were given the bath of their ship, so the groups were not random.</p></sec>
<sec><title>Results</title><table-wrap><label>Table 1</label><caption><p>Fidget scores, mean (SD)</p></caption><table>
<thead><tr><th/><th>Moss bath (n = 41)</th><th>Plain bath (n = 29)</th></tr></thead><tbody>
<tr><td>Fidget score at baseline</td><td>23.8 (3.9)</td><td>23.4 (4.8)</td></tr>
<tr><td>Fidget score at 8 weeks</td><td>15.9 (5.7)</td><td>19.4 (5.4)</td></tr>
<tr><td>Fidget score at 6 months</td><td>17.4 (5.8)</td><td>21.4 (6.6)</td></tr>
</tbody></table></table-wrap></sec>
</body></article>
